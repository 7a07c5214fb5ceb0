# Real corpora, sized for a CPU.
corpora:
  toutiao: {}
  fudan: {}
  crosswoz: {}
runs:
  pinyin_gan: [toutiao]
  hman: [fudan]
  hcnngru: [crosswoz]
ablations:
  corpora: []
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
encoder: {layers: 6, frozen_layers: half}
pinyin_gan: {epochs: 2}
