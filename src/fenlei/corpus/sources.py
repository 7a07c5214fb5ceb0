"""Where each public file comes from, and its checksum."""

from pathlib import Path

from fenlei.corpus.fetch import PublicFile, fetch, github_url, own_file

_Commit = tuple[str, str]

_PADDLE = ("rexzhengzhihong/PaddleNLP-develop", "bb9a60563cdc1a94bbe6a2bd3afb5b9ed8763bab")
_TOUTIAO = ("RuoYe310/NLP_ML", "5707f58f35a32776bd16cedee672920b7aa59a3f")
_TOUTIAO_FULL = (
    "aceimnorstuvwxz/toutiao-text-classfication-dataset",
    "b6b81e1bd4f28cf8445918560f4ed4b05f8c19ee",
)
_MULTILEVEL = (
    "aceimnorstuvwxz/toutiao-multilevel-text-classfication-dataset",
    "a1b8670bef673d4f59238df362acea03cc796901",
)
_TNEWS = ("liaoyanqing666/TextCNN-Chinese-text-data-mining-", "2c32016f44b6c8128954b50d135264c724250d31")
_PROFILES = ("18June96/financial-view-platform", "c36a425c4737b382ddbdef5cf7f5c211ab5370bf")
_INDUSTRIES = ("tng789/recommend", "c3e7907acc60f87bc62867cc9a0080b398f91d4b")
_CROSSWOZ = ("thu-coai/CrossWOZ", "df82c9fdff91b9b130f2d6b89110d3870ba6260e")
_STOP_WORDS = ("goto456/stopwords", "bf8b03b9d3709222804ae89578156d1a0d8bf2b2")
_BAIKE_PAGE = "https://github.com/brightmart/nlp_chinese_corpus"


def _from_github(name: str, commit: _Commit, sha256: str | None = None, folder: str = "") -> PublicFile:
    return PublicFile(name, github_url(*commit, folder + name.split("/")[-1]), sha256)


DIVORCE = (
    _from_github(
        "divorce/train.txt",
        _PADDLE,
        "99aea5d041903c80d2578a63629214ad84ed5e36045e585fdca762225107ab1c",
        "applications/text_classification/multi_label/data/",
    ),
    _from_github(
        "divorce/dev.txt",
        _PADDLE,
        "400c0148280cf625afff1e2e1fffe8d6b7cc6b7208055bd5ad6f04ed6a8b0b8c",
        "applications/text_classification/multi_label/data/",
    ),
)
TOUTIAO = (
    _from_github(
        "toutiao/toutiao_cat_data.dev.txt",
        _TOUTIAO,
        "58371cb0e306cf635e564c505dbf50d9a462d7d184ac67836e733ac8e3b2df8f",
        "data/",
    ),
    _from_github(
        "toutiao/toutiao_cat_data.test.txt",
        _TOUTIAO,
        "5dda7de10777bdc9894e8543b3a1a54c9e584ef692d504124c59360af3305831",
        "data/",
    ),
)
TOUTIAO_FULL = _from_github("toutiao/toutiao_cat_data.txt.zip", _TOUTIAO_FULL)
TOUTIAO_MULTILABEL = _from_github(
    "toutiao_multilabel/mlc_exmaple.txt",
    _MULTILEVEL,
    "40ee6a6f2f765fd32ae9ca876e8c58dffeb0525ecbeebe32a44e4ffa8c9592fb",
)
TOUTIAO_MULTILABEL_FULL = tuple(
    _from_github(f"toutiao_multilabel/mlc_dataset_part_a{part}.zip", _MULTILEVEL) for part in "abcde"
)
TNEWS = _from_github(
    "tnews/tnews_public.zip",
    _TNEWS,
    "8e29e9cd0fc40538402cf6ec998c04f454c226967e1e4d61e2bfc2be7e98f4e6",
)
BAIKE = PublicFile(
    "baike/baike_qa_train.csv",
    f"{_BAIKE_PAGE} (an excerpt of baike2018qa, with the columns label and ques)",
    by_hand=True,
)
BAIKE_FULL = tuple(
    PublicFile(f"baike/baike_qa_{part}.json", _BAIKE_PAGE, by_hand=True) for part in ("train", "valid")
)
# Either the repository's whole archive, or its data folder packed as `answer/`. tarfile goes by content.
FUDAN = PublicFile(
    "fudan/fudan_answer.tar.xz",
    "https://github.com/GenTang/intro_ds/archive/823330bad894a5c79a34509fbc161300d984e750.tar.gz",
)
COMPANIES = (
    _from_github(
        "companies/上市公司基本信息.xlsx",
        _PROFILES,
        "ebc8c99e5ffcb76860f57f451c4e669fd3509e96a796311ff67eaa6a3bfdc484",
    ),
    _from_github(
        "companies/stock_industry.csv",
        _INDUSTRIES,
        "f226258159908bdbc99b74dd9b6f002c64e325ea315080e989fc2fa5e580354e",
    ),
)
CROSSWOZ = (
    _from_github(
        "crosswoz/val.json.zip",
        _CROSSWOZ,
        "b2b717990f6f0a1c98daaf5dc465e61d42f7de69c0d31e88e674275b1f34c94c",
        "data/crosswoz/",
    ),
    _from_github(
        "crosswoz/test.json.zip",
        _CROSSWOZ,
        "e57703894995211bba8638f130dc7df81e8992b71f3c05c10022ad23d6ca5310",
        "data/crosswoz/",
    ),
)
HIT_STOP_WORDS = _from_github(
    "lexicons/hit_stopwords.txt",
    _STOP_WORDS,
    "84e526454db0245cab0d167df067f00298d271ad2c86391d45f5e880c422cbae",
)


def stop_words_file(data_folder: Path, name: str) -> Path:
    return fetch(HIT_STOP_WORDS) if name == "hit" else own_file(data_folder, name)
