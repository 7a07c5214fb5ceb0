"""The one text path: cleaning, words, pinyin, typos and network inputs."""
