"""What people call their columns."""

import re
import unicodedata


def plain(name: str) -> str:
    """Names are compared whatever their case, width and spacing."""
    return re.sub(r"[\s_\-]+", "_", unicodedata.normalize("NFKC", name).strip(" *:").lower())


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_TEXT = _any_of(
    "texts? contents? sentences? body reviews? comments? description desc title headline question query "
    "utterance message document abstract summary 文本 内容 內容 正文 标题 標題 描述 句子 语句 語句 评论 評論 "
    "摘要 留言 话语 消息 详情 簡介 简介 提问 原文"
)
_LABEL = _any_of(
    "labels? tags? category categories class classes intents? 标签 標籤 类别 類別 分类 分類 意图 意圖"
)
_LABEL_LIKE = _any_of("type topics? target sentiment cat 类型 類型 类目 主题 主題 行业 行業 情感 标注 標註")
_NUMBER = "_?" + _any_of("id no 编号 編號 号 號")
_PREFIX = r"(?:[^\x00-\x7f]{1,6}|[a-z]+_)"
_SUFFIX = r"(?:_?(?:\d+|名称|名稱|名|name|desc|text|描述))"
# What is written after a case is classified would give its label away.
_AFTERWARDS = re.compile("回复|回覆|答复|答覆|处理|處理|备注|備註|reply|answer|response|resolution")

TEXT = re.compile(f"{_TEXT}|问题|問題")
TEXT_LIKE = re.compile(f"{_PREFIX}{_TEXT}")
LABEL = re.compile(_LABEL)
LABEL_LIKE = re.compile(f"y|{_PREFIX}?(?:{_LABEL}|{_LABEL_LIKE}){_SUFFIX}?")
NUMBERED_LABEL = re.compile(rf"{_LABEL}_?\d+")
SESSION = re.compile(
    _any_of("session dialogue dialog conversation chat 会话 會話 对话 對話") + f"(?:{_NUMBER})?"
)
SPEAKER = re.compile(_any_of("speaker role 说话人 說話人 发言人 發言人 发送者 发送方 角色"))
SPLIT = re.compile(_any_of("split 划分 劃分"))
IDENTIFIER = re.compile(f".*(?:_id|编号|編號|序号|单号|日期|时间|time|date)|id|index|turn|轮次|{_PREFIX}id")


def is_text(name: str) -> bool:
    known = TEXT.fullmatch(name) or TEXT_LIKE.fullmatch(name)
    return bool(known and not LABEL_LIKE.fullmatch(name) and not _AFTERWARDS.search(name))


def is_exact(name: str) -> bool:
    """A name that is unlikely to be a text or a label itself."""
    return bool(TEXT.fullmatch(name) or LABEL.fullmatch(name))


def find(wanted: str, among: list[str]) -> int | None:
    """The place of a name, or of a number counted from 1."""
    if wanted in among:
        return among.index(wanted)
    plain_names = [plain(name) for name in among]
    if plain(wanted) in plain_names:
        return plain_names.index(plain(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted) <= len(among) else None
