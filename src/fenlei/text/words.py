"""jieba's words, from its port to Rust, which is many times as fast."""

import re
from collections.abc import Iterable

import rjieba

_LATIN_WORD = re.compile(r"([a-zA-Z0-9]+(?:\.\d+)?%?)")
_JOINING_MARK = re.compile(r"[._%\-+#&]")


class Segmenter:
    def __init__(self, user_words: Iterable[tuple[str, int | None]]) -> None:
        self._jieba = rjieba.Jieba()
        for word, count in user_words:
            self._jieba.add_word(word, count or None, None)

    def cut(self, text: str) -> list[str]:
        """Words and the marks between them, which join to the text again."""
        words = self._jieba.cut(text)
        if not _JOINING_MARK.search(text):
            return words
        # The port keeps "4-0" and "1.5t" whole, where jieba cuts them.
        return [
            piece
            for word in words
            for piece in (
                _LATIN_WORD.split(word) if word.isascii() and not self._jieba.has_word(word) else [word]
            )
            if piece
        ]
