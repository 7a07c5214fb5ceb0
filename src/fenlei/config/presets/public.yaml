# Real corpora, sized for a CPU.
corpora:
  toutiao: {}
  fudan: {settings: {svm: {longest_ngram: 2}}}
  crosswoz: {}
runs:
  pinyin_gan: [toutiao]
  hman: [fudan]
  hcnngru: [crosswoz]
baselines: [toutiao/svm, fudan/svm, crosswoz/svm]
ablations:
  corpora: []
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
encoder: {layers: 6}
pinyin_gan: {epochs: 2}
