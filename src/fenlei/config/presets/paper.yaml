# The papers' own settings, sizes and splits. They split at random, so equal texts may straddle parts.
device: cuda
corpora:
  toutiao_multilabel_full: {max_rows: 520000, split: {group_duplicates: false}}
  toutiao_full: {split: {dev: 0.09, group_duplicates: false}}
  fudan_as_published: {split: {dev: 0.09, group_duplicates: false}}
  companies: {split: {dev: 0.09}}
  companies_level2: {split: {dev: 0.09}}
  crosswoz: {}
runs:
  pinyin_gan: [toutiao_multilabel_full]
  hman: [fudan_as_published, toutiao_full, companies, companies_level2]
  hcnngru: [crosswoz]
ablations:
  corpora: [toutiao_multilabel_full]
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
encoder: {layers: 12, max_length: 32, frozen_layers: 7, learning_rate: 3.0e-5}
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
  label_weight_power: 1.0
  typo_rate: 0.0
  pinyin_size: 128
  pinyin_width: 2
  pooled_layers: 5
  generators: 5
  generator_share: 1.0
  real_fake_weight: 1.0
  fake_labels: all_off
hman:
  epochs: 20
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
