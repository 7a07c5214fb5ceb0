# Every baseline table on real corpora, with BERT cut to what a CPU can train.
# A corpus's settings for the models without BERT are the best on dev of a few that were tried.
corpora:
  divorce:
    settings:
      encoder: {layers: 2, learning_rate: 0.0002}
      xml_cnn: {epochs: 14, unit: character}
      sgm: {epochs: 8}
  toutiao:
    settings:
      pinyin_gan: {epochs: 2}
      bert: {epochs: 2}
      hman: {patience: 5, min_count: 1, word2vec_epochs: 60, word2vec_window: 10}
      textcnn: {epochs: 8, word2vec_epochs: 30, unit: character}
      textrnn: {epochs: 8, learning_rate: 0.002, word2vec_epochs: 30, token_dropout: 0.1, unit: character}
  # As in published results: nearly all of train, with the texts that test repeats.
  tnews: {split: {dev: 0.02, group_duplicates: false}}
  fudan:
    settings:
      svm: {longest_ngram: 2}
      hman: {epochs: 5}
      textcnn: {epochs: 8, learning_rate: 0.001, word2vec_epochs: 3, token_dropout: 0.0}
      textrnn: {epochs: 5, word2vec_epochs: 3}
  companies:
    settings:
      hman: {epochs: 12, patience: 5, learning_rate: 0.001, word2vec_epochs: 15, token_dropout: 0.0}
      textcnn: {epochs: 12, learning_rate: 0.003, word2vec_epochs: 15, token_dropout: 0.3}
      textrnn: {epochs: 12, word2vec_epochs: 15}
  companies_level2:
    settings:
      hman: {epochs: 12, patience: 5, word2vec_epochs: 15}
      textcnn: {epochs: 12, unit: character}
      textrnn: {epochs: 8, word2vec_epochs: 3}
  crosswoz:
    settings:
      encoder: {layers: 2, learning_rate: 0.0002}
      bert: {epochs: 4, batch_size: 16}
      bert_context: {turns: 2}
      textcnn: {epochs: 20, dropout: 0.3, word2vec_epochs: 5, token_dropout: 0.0, unit: character, filter_widths: [2, 3, 4]}
runs:
  pinyin_gan: [divorce, toutiao]
  hman: [toutiao, fudan, companies, companies_level2]
  hcnngru: [crosswoz]
baselines: [
  divorce/xml_cnn, divorce/sgm, divorce/seq2set, divorce/gudn, divorce/bert, divorce/svm,
  toutiao/bernoulli_nb, toutiao/multinomial_nb, toutiao/id3, toutiao/cart, toutiao/knn, toutiao/svm,
  toutiao/textcnn, toutiao/textrnn, toutiao/han, toutiao/bert,
  tnews/svm,
  fudan/bernoulli_nb, fudan/multinomial_nb, fudan/id3, fudan/cart, fudan/knn, fudan/svm,
  fudan/textcnn, fudan/textrnn, fudan/han,
  companies/bernoulli_nb, companies/multinomial_nb, companies/id3, companies/cart, companies/knn, companies/svm,
  companies/textcnn, companies/textrnn, companies/han,
  companies_level2/bernoulli_nb, companies_level2/multinomial_nb, companies_level2/id3, companies_level2/cart,
  companies_level2/knn, companies_level2/svm, companies_level2/textcnn, companies_level2/textrnn,
  companies_level2/han,
  crosswoz/svm, crosswoz/textcnn, crosswoz/bert, crosswoz/bert_context,
]
ablations:
  corpora: []
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
encoder: {layers: 6}
decisions: {thresholds: common}
# The networks as their papers have them. The `defaults` preset has what fenlei adds.
pinyin_gan: {respell: false, pooled_layers: 5, focal_gamma: 2.0, label_weight_power: 0.25, typo_rate: 0.15}
hman: {epochs: 8, patience: 3, hidden_size: 50, label_weight_power: 0.0,
  word_encoder: null, embedding_rate_share: 1.0, residual: false, sampled_share: 1.0, sampled_sentences: 0}
