# The embedded sample, in minutes on two cores.
corpora:
  sample_titles: {file: titles.csv}
  sample_documents: {file: documents.csv}
  sample_dialogues: {file: dialogues.csv}
runs:
  pinyin_gan: [sample_titles]
  hman: [sample_documents]
  hcnngru: [sample_dialogues]
ablations:
  corpora: [sample_titles]
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator]
clean: {user_dictionary: user_dictionary.txt}
encoder: {layers: 2, max_length: 32, learning_rate: 2.0e-4}
pinyin_gan: {epochs: 4, batch_size: 16, learning_rate: 3.0e-3, generator_share: 0.5}
hman: {epochs: 30, patience: 10, batch_size: 8, word2vec_epochs: 30}
hcnngru: {batch_size: 64, word2vec_epochs: 30}
