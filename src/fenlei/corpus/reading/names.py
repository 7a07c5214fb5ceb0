"""What people call their columns."""

import re
import unicodedata


def plain(name: str) -> str:
    """Names are compared whatever their case, width and spacing."""
    return re.sub(r"[\s_\-]+", "_", unicodedata.normalize("NFKC", name).strip(" *:").lower())


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_TITLE = _any_of("title headline abstract summary 标题 標題 摘要")
_SUBJECT = _any_of("subject 主题 主題")
_TEXT = _any_of(
    f"{_TITLE} texts? contents? sentences? body reviews? comments? description desc question query "
    "utterance message document "
    "文本 内容 內容 正文 描述 句子 语句 語句 评论 評論 留言 话语 消息 详情 簡介 简介 提问 原文 诉求"
)
_LABEL = _any_of(
    "labels? tags? category categories class classes intents? 标签 標籤 类别 類別 分类 分類 意图 意圖"
)
_VAGUE_LABEL = _any_of("y type topics? cat 类型 類型 主题 主題")
_LABEL_LIKE = _any_of(f"{_LABEL} {_VAGUE_LABEL} target sentiment 类目 行业 行業 情感 标注 標註")
_NUMBER = "_?" + _any_of("id no 编号 編號 号 號")
_PREFIX = r"(?:[^\x00-\x7f]{1,6}|[a-z]+_)"
_SUFFIX = "(?:_?" + _any_of(r"\d+ name desc text 名称 名稱 名 描述 结果") + ")"
_SESSION = _any_of("session dialogue dialog conversation chat call 会话 會話 对话 對話 通话")

TEXT = re.compile(f"{_TEXT}|问题|問題")
TEXT_LIKE = re.compile(f"{_PREFIX}{_TEXT}")
TITLE = re.compile(f"{_PREFIX}?(?:{_TITLE}|{_SUBJECT})")
LABEL = re.compile(_LABEL)
LABEL_LIKE = re.compile(f"{_PREFIX}?{_LABEL_LIKE}{_SUFFIX}?")
VAGUE_LABEL = re.compile(_VAGUE_LABEL)
NUMBERED_LABEL = re.compile(rf"{_LABEL}_?\d+")
SESSION = re.compile(f"{_SESSION}(?:{_NUMBER})?")
SPEAKER = re.compile(_any_of("speaker role 说话人 說話人 发言人 發言人 发送者 发送方 角色"))
SPLIT = re.compile(_any_of("split 划分 劃分"))
IDENTIFIER = re.compile(f".*(?:_id|编号|編號|序号|单号|日期|时间|time|date)|id|index|turn|轮次|{_PREFIX}id")
# What is written after a case is classified would give its label away.
AFTERWARDS = re.compile(
    _any_of(
        "回复 回覆 答复 答覆 答案 处理 處理 办结 办理 回访 解决 原因 备注 備註 "
        "reply answer response resolution solution"
    )
)
# Of the customer or the case and not of the text, as in 客户类别.
CIRCUMSTANCE = re.compile(
    _any_of("客户 客戶 用户 用戶 会员 渠道 来源 状态 customer user channel source status predicted")
)


def is_text(name: str) -> bool:
    known = TEXT.fullmatch(name) or TEXT_LIKE.fullmatch(name)
    return bool(known and not LABEL_LIKE.fullmatch(name) and not AFTERWARDS.search(name))


def find(wanted: str, among: list[str]) -> int | None:
    """The place of a name, or of a number counted from 1."""
    if wanted in among:
        return among.index(wanted)
    plain_names = [plain(name) for name in among]
    if plain(wanted) in plain_names:
        return plain_names.index(plain(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted) <= len(among) else None
