# The pinyin paper's ablations on real multi-label text, cut down for a CPU, with the rates of `fenlei train`.
# The further rows tell pinyin's gain from that of respelling and of added typos.
corpora:
  divorce: {max_rows: 2000}
runs:
  pinyin_gan: [divorce]
  hman: []
  hcnngru: []
baselines: [divorce/bert, divorce/svm]
ablations:
  corpora: [divorce]
  variants: [
    no_pinyin, one_generator, random_sampling, no_pinyin_one_generator, no_gan, no_respelling, no_typos, bert_typos,
  ]
encoder: {layers: 5, frozen_layers: 2, max_length: 64, thaw_at: 0.0, learning_rate: 0.0003}
pinyin_gan: {epochs: 2, batch_size: 16, learning_rate: 0.005}
bert: {epochs: 2, batch_size: 16, learning_rate: 0.005}
