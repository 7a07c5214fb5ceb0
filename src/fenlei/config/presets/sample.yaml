# The embedded sample, in minutes on two cores.
corpora:
  sample_titles: {file: titles.csv}
  sample_documents: {file: documents.csv}
  sample_dialogues: {file: dialogues.csv}
runs:
  pinyin_gan: [sample_titles]
  hman: [sample_documents]
  hcnngru: [sample_dialogues]
baselines: [
  sample_titles/xml_cnn, sample_titles/sgm, sample_titles/seq2set, sample_titles/gudn, sample_titles/bert,
  sample_titles/svm,
  sample_documents/bernoulli_nb, sample_documents/multinomial_nb, sample_documents/id3, sample_documents/cart,
  sample_documents/knn, sample_documents/svm, sample_documents/textcnn, sample_documents/textrnn,
  sample_documents/han,
  sample_dialogues/svm, sample_dialogues/textcnn, sample_dialogues/bert, sample_dialogues/bert_context,
]
blends: [sample_titles/pinyin_gan]
ablations:
  corpora: [sample_titles]
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
ablations_hman: {corpora: [sample_documents], variants: [local_weight_0, local_weight_80, local_weight_100]}
ablations_hcnngru: {corpora: [sample_dialogues], variants: [no_context, gru_encoder, lstm_encoder, attention_readout]}
clean: {user_dictionary: user_dictionary.txt}
encoder: {layers: 2, max_length: 32, learning_rate: 2.0e-4}
pinyin_gan: {epochs: 3, batch_size: 16, learning_rate: 3.0e-3, generator_share: 0.5}
bert: {epochs: 3, batch_size: 16, learning_rate: 3.0e-3}
gudn: {epochs: 3, batch_size: 16, learning_rate: 1.0e-3}
hman: {epochs: 12, patience: 12, batch_size: 8, learning_rate: 0.01, embedding_size: 64, word2vec_epochs: 30,
  hidden_size: 50}
hcnngru: {epochs: 15, batch_size: 64, learning_rate: 6.0e-3, embedding_size: 64, word2vec_epochs: 30, filters: 32,
  attention_size: 32, hidden_size: 64}
xml_cnn: {epochs: 10, patience: 10, batch_size: 16, learning_rate: 5.0e-3, embedding_size: 64, word2vec_epochs: 30,
  unit: character, filters: 32, bottleneck_size: 128}
sgm: {epochs: 10, patience: 10, batch_size: 16, learning_rate: 0.01, embedding_size: 64, word2vec_epochs: 30,
  unit: character, dropout: 0.2, encoder_size: 32, decoder_size: 64}
seq2set: {epochs: 2}
textcnn: {epochs: 12, patience: 12, batch_size: 16, learning_rate: 0.01, embedding_size: 64, word2vec_epochs: 30,
  filters: 32}
textrnn: {epochs: 12, patience: 12, batch_size: 16, learning_rate: 0.01, embedding_size: 64, word2vec_epochs: 30,
  hidden_size: 32}
