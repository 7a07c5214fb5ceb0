# The document and dialogue ablations on real corpora, with three seeds.
seeds: [0, 1, 2]
corpora:
  fudan: {}
  crosswoz: {}
runs:
  pinyin_gan: []
  hman: [fudan]
  hcnngru: [crosswoz]
ablations:
  corpora: []
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
ablations_hman: {corpora: [fudan], variants: [local_weight_0, local_weight_80, local_weight_100]}
ablations_hcnngru: {corpora: [crosswoz], variants: [no_context, gru_encoder, lstm_encoder, attention_readout]}
decisions: {thresholds: common}
# HMAN as its paper has it, without what fenlei adds.
hman: {epochs: 5, patience: 3, hidden_size: 50, label_weight_power: 0.0,
  word_encoder: null, embedding_rate_share: 1.0, residual: false, sampled_share: 1.0, sampled_sentences: 0}
