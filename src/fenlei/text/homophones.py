"""Which characters a pinyin keyboard offers for a sound, and how often, by jieba's dictionary."""

from collections import Counter, defaultdict
from functools import cache

from fenlei.text.pinyin import NO_SYLLABLE, sound_of


def dictionary_words() -> dict[str, int]:
    import jieba  # prediction is spared its import

    with jieba.Tokenizer().get_dict_file() as dictionary:
        return {word: int(count) for word, count, *_ in (line.decode().split() for line in dictionary)}


@cache
def characters_by_sound() -> dict[str, dict[str, int]]:
    """Everyday simplified characters with their counts: keyboards offer common ones."""
    counts: Counter[str] = Counter()
    for word, count in dictionary_words().items():
        for character in word:
            counts[character] += count
    by_sound: dict[str, dict[str, int]] = defaultdict(dict)
    for character, count in counts.items():
        if character.encode("gb2312", errors="ignore") and sound_of(character) != NO_SYLLABLE:
            by_sound[sound_of(character)][character] = count
    return by_sound
