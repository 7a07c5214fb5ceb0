# The papers' own settings, sizes and splits. They split at random, so equal texts may straddle parts.
device: cuda
corpora:
  toutiao_multilabel_full: {max_rows: 520000, split: {group_duplicates: false}}
  toutiao_full: {split: {dev: 0.09, group_duplicates: false}}
  fudan_as_published: {split: {dev: 0.09, group_duplicates: false}, settings: {svm: {longest_ngram: 2}}}
  companies: {split: {dev: 0.09}}
  companies_level2: {split: {dev: 0.09}}
  crosswoz: {settings: {encoder: {max_length: 128}}}  # room for bert_context's turns
runs:
  pinyin_gan: [toutiao_multilabel_full]
  hman: [fudan_as_published, toutiao_full, companies, companies_level2]
  hcnngru: [crosswoz]
baselines: [
  toutiao_multilabel_full/xml_cnn, toutiao_multilabel_full/sgm, toutiao_multilabel_full/seq2set,
  toutiao_multilabel_full/gudn, toutiao_multilabel_full/bert, toutiao_multilabel_full/svm,
  fudan_as_published/bernoulli_nb, fudan_as_published/multinomial_nb, fudan_as_published/id3,
  fudan_as_published/cart, fudan_as_published/knn, fudan_as_published/svm, fudan_as_published/textcnn,
  fudan_as_published/textrnn, fudan_as_published/han,
  toutiao_full/bernoulli_nb, toutiao_full/multinomial_nb, toutiao_full/id3, toutiao_full/cart,
  toutiao_full/knn, toutiao_full/svm, toutiao_full/textcnn, toutiao_full/textrnn, toutiao_full/han,
  companies/bernoulli_nb, companies/multinomial_nb, companies/id3, companies/cart, companies/knn,
  companies/svm, companies/textcnn, companies/textrnn, companies/han,
  companies_level2/bernoulli_nb, companies_level2/multinomial_nb, companies_level2/id3, companies_level2/cart,
  companies_level2/knn, companies_level2/svm, companies_level2/textcnn, companies_level2/textrnn,
  companies_level2/han,
  crosswoz/svm, crosswoz/textcnn, crosswoz/bert, crosswoz/bert_context,
]
ablations:
  corpora: [toutiao_multilabel_full]
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator, no_gan, no_focal_no_weights,
    bert_typos, stop_words, three_generators, seven_generators]
ablations_hman: {corpora: [fudan_as_published, companies], variants: [local_weight_0, local_weight_80, local_weight_100]}
ablations_hcnngru: {corpora: [crosswoz], variants: [no_context, gru_encoder, lstm_encoder, attention_readout]}
encoder: {layers: 12, max_length: 32, frozen_layers: 7, learning_rate: 3.0e-5}
decisions: {thresholds: common}
sampler: {easy_ratio: 0.3, start_extra: 0.2}
pinyin_gan:
  epochs: 10
  patience: 3
  batch_size: 32
  learning_rate: 1.0e-4
  fusion_learning_rate: 1.0e-4
  warmup: 0.1
  clip_norm: 1.0
  dropout: 0.1
  focal_gamma: 2.0
  label_weight_power: 1.0
  typo_rate: 0.0
  respell: false
  pinyin_size: 128
  pinyin_width: 2
  pooled_layers: 5
  generators: 5
  generator_share: 1.0
  real_fake_weight: 1.0
  fake_labels: all_off
hman:
  epochs: 20
  patience: 3
  batch_size: 32
  learning_rate: 1.0e-3
  warmup: 0.0
  schedule: constant
  weight_decay: 0.0
  clip_norm: 5.0
  dropout: 0.0
  token_dropout: 0.0
  embedding_size: 200
  hidden_size: 50
  local_weight: 0.2
  max_sentences: 200
  label_weight_power: 0.0
  word_encoder: null
  embedding_rate_share: 1.0
  residual: false
  sampled_share: 1.0
  sampled_sentences: 0
hcnngru:
  epochs: 60
  patience: 60
  batch_size: 128
  learning_rate: 2.0e-4
  warmup: 0.0
  schedule: constant
  weight_decay: 0.0
  dropout: 0.5
  embedding_size: 150
  max_length: 60
  attention_size: 100
  hidden_size: 201
bert: {epochs: 10, learning_rate: 1.0e-4, pooling: cls}
gudn: {epochs: 10, learning_rate: 5.0e-5}
xml_cnn: {learning_rate: 5.0e-4}
sgm: {learning_rate: 1.0e-3}
seq2set: {learning_rate: 1.0e-5}
