# What `fenlei train` gives for each real corpus: the model, the svm and their blend.
# A corpus's settings are those that the command chooses for it.
corpora:
  divorce:
    settings:
      encoder: {layers: 12, frozen_layers: 6, max_length: 208, thaw_at: 0.0, learning_rate: 0.00012}
      pinyin_gan: {batch_size: 16, accumulation: 2, learning_rate: 0.005}
  toutiao: {settings: {encoder: {layers: 12, frozen_layers: 6}}}
  fudan: {settings: {hman: {max_sentences: 120}}}
  # As in its paper, equal articles may straddle the parts.
  fudan_as_published: {split: {group_duplicates: false}, settings: {hman: {max_sentences: 120}}}
  companies: {}
  companies_level2: {}
  crosswoz: {settings: {hcnngru: {word2vec_epochs: 30}}}
runs:
  pinyin_gan: [divorce, toutiao]
  hman: [fudan, fudan_as_published, companies, companies_level2]
  hcnngru: [crosswoz]
baselines: [
  divorce/svm, toutiao/svm, toutiao/bert, fudan/svm, fudan_as_published/svm, companies/svm, companies_level2/svm,
  crosswoz/svm,
]
blends: [
  divorce/pinyin_gan, toutiao/pinyin_gan, fudan/hman, fudan_as_published/hman, companies/hman, companies_level2/hman,
  crosswoz/hcnngru,
]
ablations:
  corpora: []
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
ablations_hcnngru: {corpora: [crosswoz], variants: [no_context]}
encoder: {layers: 6, frozen_layers: 3, max_length: 64}
