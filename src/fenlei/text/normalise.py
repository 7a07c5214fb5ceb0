"""Bringing a text to its plain form."""

import html
import re
import unicodedata
from functools import cache

from opencc import OpenCC

from fenlei.config.settings import Clean

# A search stops at the next opening mark, so that unclosed ones cannot make it quadratic.
_HIDDEN_HTML = re.compile(
    r"<(script|style)\b(?:(?!</?\1).)*+</\1\s*>|<!--(?:(?!<!--|-->).)*+-->", re.IGNORECASE | re.DOTALL
)
_BLOCK_TAGS = "address|article|blockquote|br|dd|div|dl|dt|footer|h[1-6]|header|hr|li|ol|p|pre|section|table|"
_BLOCK_TAGS += "td|th|title|tr|ul"
_INLINE_TAGS = "!doctype|a|abbr|audio|b|big|body|button|center|code|del|em|embed|figcaption|figure|font|form|"
_INLINE_TAGS += "head|html|i|iframe|img|input|ins|label|link|main|mark|meta|nav|o:p|s|script|small|source|"
_INLINE_TAGS += "span|strike|strong|style|sub|sup|tbody|tfoot|thead|u|video"
# Only real tag names count: titles put books and products in angle brackets, as in <iPhone>.
_BLOCK_TAG, _INLINE_TAG = (
    re.compile(rf"</?(?:{names})(?:\s++[a-z][^<>]*+)?\s*+/?>", re.IGNORECASE)
    for names in (_BLOCK_TAGS, _INLINE_TAGS)
)
# html.unescape alone also rewrites names with no semicolon, such as the "&reg" in "a&region".
_ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_URL = re.compile(r"(?:(?:https?|ftp)://|www\.)[a-z0-9\-._~:/?#@!$&*+,;=%]*[a-z0-9/#=_\-]", re.IGNORECASE)
# Chinese has no spaces, and a name left in does less harm than a message taken for a name.
_MENTION = re.compile(
    r"""(?:(?<=回复)|(?<=//))@[\w\-·]{1,30}[:：]               # a reply or a repost
    | (?<![a-zA-Z0-9._])@[a-zA-Z_][a-zA-Z0-9_\-]{0,29}:?     # a Latin name, but not an email address
    | (?<![a-zA-Z0-9._])@[\w\-·]{1,4}(?:[:：]|(?=[\s@]))       # a short name whose end is marked
    | (?<=\s)@[\w\-·]{1,4}$""",
    re.VERBOSE,
)
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufe00-\ufe0f\ufeff\ufffd]"
)
# NFKC leaves these, and BERT's vocabulary lacks them.
_PLAIN_MARKS = {"“": '"', "”": '"', "‘": "'", "’": "'", "—": "-", "–": "-"}
# PDFs write these radicals for the characters that they look like. NFKC folds only the Kangxi ones, and
# takes that for 青 to the variant 靑.
_RADICALS = str.maketrans(
    "⺁⺇⺊⺒⺜⺝⺞⺠⺧⺩⺮⺶⺼⺽⻁⻃⻄⻅⻆⻇⻉⻊⻋⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲靑",
    "厂几卜巳日月歹民牛王竹羊月臼虎西西见角角贝足车长长长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾齐齐齿齿龙龙龟龟青",
)
_RADICAL = re.compile("[\u2e80-\u2eff靑]")
_LETTER = re.compile(r"[^\W\d_]")


def normalise(text: str, settings: Clean) -> str:
    """Line breaks stay, because they end sentences."""
    if settings.strip_html:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", _HIDDEN_HTML.sub(" ", text)))
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _INVISIBLE.sub("", text)
    # Before widths are folded, since full-width punctuation shows where an address ends.
    if settings.strip_urls:
        text = _URL.sub(" ", text)
    if settings.fold_width:
        text = unicodedata.normalize("NFKC", text)
        for mark, plain in _PLAIN_MARKS.items():
            text = text.replace(mark, plain)
        text = _RADICAL.sub(lambda radical: radical[0].translate(_RADICALS), text)
        if settings.strip_urls:
            text = _URL.sub(" ", text)
    if settings.strip_mentions:
        text = _MENTION.sub(" ", text)
    if settings.lowercase:
        text = text.lower()
    if settings.simplify:
        text = _to_simplified().convert(text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def has_letters(text: str) -> bool:
    """Chinese characters count as letters. Digits, punctuation and emoji do not."""
    return _LETTER.search(text) is not None


@cache
def _to_simplified() -> OpenCC:
    return OpenCC("t2s")
