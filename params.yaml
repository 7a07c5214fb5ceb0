# Every setting of the pipeline. `fenlei preset NAME` rewrites the values and keeps the comments.

seeds: [0]                        # each run is trained once for each seed; tables give mean and spread
device: auto                      # auto (CUDA, then MPS, then the CPU), cpu, mps, cuda or cuda:N
precision: auto                   # auto (16 bits where the hardware is fast at it), fp32, bf16 or fp16
deterministic: false              # repeatable GPU kernels, at some cost; a CPU is always repeatable
processes: 1                      # that share each batch of a network: one for each GPU of this machine
compile: false                    # torch.compile BERT in training, with CUDA graphs on a GPU
checkpoint_seconds: 120.0         # how often a run saves the state from which it can resume
data_folder: data/sample          # holds your own corpora, user dictionary and stop words

# Public corpora by name (see docs/corpora.md), or your own with `file`. An entry may also have `max_rows`,
# `label_separator`, `split` with overrides of that section, and `settings` with overrides of the models' sections.
corpora:
  sample_titles: {file: titles.csv}
  sample_documents: {file: documents.csv}
  sample_dialogues: {file: dialogues.csv}

# The corpora that each model is trained on. Any model takes any corpus.
runs:
  pinyin_gan: [sample_titles]     # for short texts
  hman: [sample_documents]        # for documents
  hcnngru: [sample_dialogues]     # for dialogues

# CORPUS/MODEL, with any baseline of docs/baselines.md on any corpus.
baselines:
  - sample_titles/xml_cnn
  - sample_titles/sgm
  - sample_titles/seq2set
  - sample_titles/gudn
  - sample_titles/bert
  - sample_titles/svm
  - sample_documents/bernoulli_nb
  - sample_documents/multinomial_nb
  - sample_documents/id3
  - sample_documents/cart
  - sample_documents/knn
  - sample_documents/svm
  - sample_documents/textcnn
  - sample_documents/textrnn
  - sample_documents/han
  - sample_dialogues/svm
  - sample_dialogues/textcnn
  - sample_dialogues/bert
  - sample_dialogues/bert_context

# Each is blended with its corpus's svm, as `fenlei train` does.
blends: [sample_titles/pinyin_gan] # CORPUS/MODEL; both it and CORPUS/svm are listed above

# Each listed variant is trained on each listed corpus. The full model comes from runs.
ablations:
  corpora: [sample_titles]        # from runs.pinyin_gan
  variants: [no_pinyin, one_generator, random_sampling, no_pinyin_one_generator] # of pinyin_gan or bert

ablations_hman:
  corpora: [sample_documents]     # from runs.hman
  variants: [local_weight_0, local_weight_80, local_weight_100] # of hman

ablations_hcnngru:
  corpora: [sample_dialogues]     # from runs.hcnngru
  variants: [no_context, gru_encoder, lstm_encoder, attention_readout] # of hcnngru

# A variant is a named set of overrides. It is of pinyin_gan, unless `model` says bert, hman or hcnngru.
variants:
  no_pinyin: {pinyin_gan: {use_pinyin: false, respell: false}}
  one_generator: {pinyin_gan: {generators: 1}}
  random_sampling: {sampler: {mode: random}}
  no_pinyin_one_generator: {pinyin_gan: {use_pinyin: false, respell: false, generators: 1}}
  no_pinyin_embedding: {pinyin_gan: {use_pinyin: false}}
  no_respelling: {pinyin_gan: {respell: false}}
  no_gan: {pinyin_gan: {generators: 0}}
  no_focal_no_weights: {pinyin_gan: {focal_gamma: 0, label_weight_power: 0}}
  focal_and_weights: {pinyin_gan: {focal_gamma: 2, label_weight_power: 0.25}}
  half_thresholds: {decisions: {thresholds: half}}
  no_typos: {pinyin_gan: {typo_rate: 0}}
  bert_typos: {model: bert, bert: {typo_rate: 0.05}}
  stop_words: {clean: {stop_words: hit}}
  three_generators: {pinyin_gan: {generators: 3}}
  seven_generators: {pinyin_gan: {generators: 7}}
  local_weight_0: {model: hman, hman: {local_weight: 0}}
  local_weight_80: {model: hman, hman: {local_weight: 0.8}}
  local_weight_100: {model: hman, hman: {local_weight: 1}}
  no_context: {model: hcnngru, hcnngru: {context: false}}
  gru_encoder: {model: hcnngru, hcnngru: {turn_encoder: gru}}
  lstm_encoder: {model: hcnngru, hcnngru: {turn_encoder: lstm}}
  attention_readout: {model: hcnngru, hcnngru: {readout: attention}}

statistics:
  resamples: 2000                 # of the bootstrap
  confidence: 0.95                # of the intervals; tests are at 1 less this

clean:
  strip_html: true                # remove tags and decode entities
  strip_urls: true                # remove web addresses
  strip_mentions: true            # remove @names
  fold_width: true                # full-width forms and curly quotes become plain ones
  lowercase: true                 # bert-base-chinese has no capitals
  simplify: true                  # traditional script becomes simplified
  drop_letterless: true           # drop texts of only digits or symbols
  user_dictionary: user_dictionary.txt # a jieba dictionary in data_folder, or null
  stop_words: null                # hit (downloaded), a file in data_folder, or null

# With several labels a row, how sure a model must be to give one.
decisions:
  thresholds: by_rarity           # by_rarity (lower for rare labels), common (one for all), or half (untuned)

pinyin:
  reading: character              # character (its commonest reading) or phrase (银行, 行走)

# A corpus keeps its own dev or test set, where it has one.
split:
  dev: 0.1                        # share of the rows
  test: 0.1                       # share of the rows
  seed: 0                         # apart from seeds, so that all runs share one split
  group_duplicates: true          # equal texts stay in one part; false only to match a paper

# The BERT under pinyin_gan, bert, bert_context and gudn.
encoder:
  name: google-bert/bert-base-chinese # a hub name or a folder
  layers: 2                       # how many of its layers are kept, from the bottom
  max_length: 32                  # tokens, with [CLS] and [SEP]; a longer text is cut
  frozen_layers: 0                # bottom layers that never thaw: a number, or half
  train_embeddings: false         # whether the embeddings thaw too
  thaw_at: 0.1                    # share of the steps for which all of BERT is frozen
  learning_rate: 0.0002           # peak rate of the thawed layers

# Which fakes the discriminator sees.
sampler:
  mode: easiest                   # easiest (the lowest scores) or random
  easy_ratio: 0.3                 # share of the pool of fakes that is kept
  start_extra: 0.0                # added to easy_ratio at the start
  decay: 0.1                      # how much the extra falls at a time
  decay_every: 0.2                # share of the steps between falls; two of the paper's ten epochs
  score_clip: 0.01                # scores are clipped this far from 0 and 1

pinyin_gan:
  epochs: 3                       # the most passes over train
  patience: 3                     # stop after this many epochs with no gain on dev
  batch_size: 16                  # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.003            # peak rate of the new layers
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 1.0                  # the largest gradient norm
  dropout: 0.1                    # before the outputs and in the generators; BERT keeps its own
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.05                 # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the texts that get those typos
  respell: true                   # undo homophone typos, by the words that sound alike, before reading
  use_pinyin: true                # false leaves out the pinyin embedding and the fusion
  pinyin_size: 128                # size of a syllable vector
  pinyin_width: 2                 # width of the convolution over a syllable's letters
  fusion_learning_rate: 0.0001    # peak rate of the fusion matrix
  pooled_layers: 1                # last layers whose mean is classified
  generators: 5                   # one on each of the last layers, encoder.layers at most; 0 is no GAN
  generator_share: 0.5            # share of each batch that fakes are made from
  mask_rate: 0.15                 # share of a text's Chinese characters that a fake rewrites
  gumbel_temperature: 1.0         # lower makes the soft sample sharper
  adversarial_weight: 0.1         # scale of the reversed gradient that reaches the generators
  real_fake_weight: 0.3           # weight of the real/fake loss beside the label loss
  fake_labels: ignore             # a fake's labels: ignore, source or all_off

# The han baseline has these settings too, but no local attention.
hman:
  epochs: 12                      # the most passes over train
  patience: 12                    # stop after this many epochs with no gain on dev
  batch_size: 8                   # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.01             # AdamW's peak rate
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 5.0                  # the largest gradient norm
  dropout: 0.5                    # on sentence and document vectors
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.25        # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the sentences that get those typos
  embedding_size: 64              # size of a word vector
  min_count: 2                    # a rarer word is unknown
  max_vocabulary: 50000           # the most words kept
  word2vec_epochs: 30             # skip-gram pretraining on train; 0 turns it off
  word2vec_window: 5              # words of context on each side
  token_dropout: 0.3              # share of words read as unknown in training
  word_encoder: google-bert/bert-base-chinese # word vectors start from this BERT; null takes word2vec
  embedding_rate_share: 0.2       # the word vectors' share of learning_rate
  hidden_size: 50                 # of each direction of both GRUs
  residual: true                  # a sentence's vector is added to its state in the GRU over sentences
  local_weight: 0.2               # weight of a sentence's own attention; 0 is HAN
  max_sentences: 40               # later sentences are cut
  max_words: 40                   # a longer sentence goes on as another
  sampled_share: 0.6              # share of a document's sentences that a training step reads
  sampled_sentences: 20           # the most sentences that it reads; 0 is no limit

hcnngru:
  epochs: 15                      # the most passes over train
  patience: 10                    # stop after this many epochs with no gain on dev
  batch_size: 64                  # turns in a forward pass, in whole dialogues
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.006            # AdamW's peak rate
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 5.0                  # the largest gradient norm
  dropout: 0.3                    # on character vectors and on the output
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the turns that get those typos
  embedding_size: 64              # size of a character vector
  min_count: 2                    # a rarer character is unknown
  max_vocabulary: 50000           # the most characters kept
  word2vec_epochs: 30             # skip-gram pretraining on train; 0 turns it off
  word2vec_window: 5              # characters of context on each side
  token_dropout: 0.0              # share of characters read as unknown in training
  max_length: 100                 # characters; a longer turn is cut
  turn_encoder: cnn               # cnn, or gru or lstm with attention
  filter_widths: [2, 3, 4]        # the CNN's windows, in characters
  filters: 32                     # for each width
  attention_size: 32              # for the recurrent turn encoders and the attention readout
  hidden_size: 64                 # of the GRU over turns, and of a recurrent turn encoder
  speaker_size: 16                # size of a speaker vector; 0 turns it off
  context: true                   # false classifies each turn alone
  readout: last                   # last (the GRU's state) or attention (over the turns so far)

# The baselines, from here on. bert_context has these settings too.
bert:
  epochs: 3                       # the most passes over train
  patience: 3                     # stop after this many epochs with no gain on dev
  batch_size: 16                  # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.003            # peak rate of the new layers
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 1.0                  # the largest gradient norm
  dropout: 0.1                    # before the outputs; BERT keeps its own
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the texts that get those typos
  pooling: mean                   # mean (of the text's tokens) or cls

bert_context:
  turns: 3                        # earlier turns that are read, within encoder.max_length

gudn:
  epochs: 3                       # the most passes over train
  patience: 3                     # stop after this many epochs with no gain on dev
  batch_size: 16                  # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.001            # peak rate of the new layers
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 1.0                  # the largest gradient norm
  dropout: 0.1                    # on the [CLS] states
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the texts that get those typos
  pooled_layers: 10               # last layers whose [CLS] states are joined
  feature_size: 768               # size of the vector that the labels' names guide

xml_cnn:
  epochs: 10                      # the most passes over train
  patience: 10                    # stop after this many epochs with no gain on dev
  batch_size: 16                  # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.005            # AdamW's peak rate
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 5.0                  # the largest gradient norm
  dropout: 0.5                    # on the bottleneck
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the texts that get those typos
  embedding_size: 64              # size of a unit vector
  min_count: 2                    # a rarer unit is unknown
  max_vocabulary: 50000           # the most units kept
  word2vec_epochs: 30             # skip-gram pretraining on train; 0 turns it off
  word2vec_window: 5              # units of context on each side
  token_dropout: 0.1              # share of units read as unknown in training
  unit: character                 # word or character
  max_length: 500                 # units; a longer text is cut
  filter_widths: [2, 4, 8]        # the windows, in units
  filters: 32                     # for each width
  chunks: 2                       # parts of a text that are pooled apart
  bottleneck_size: 128            # of the layer before the outputs

# seq2set is first trained with these settings too.
sgm:
  epochs: 10                      # the most passes over train
  patience: 10                    # stop after this many epochs with no gain on dev
  batch_size: 16                  # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.01             # AdamW's peak rate
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 10.0                 # the largest gradient norm
  dropout: 0.2                    # on the embeddings and before the outputs
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the texts that get those typos
  embedding_size: 64              # size of a unit vector
  min_count: 2                    # a rarer unit is unknown
  max_vocabulary: 50000           # the most units kept
  word2vec_epochs: 30             # skip-gram pretraining on train; 0 turns it off
  word2vec_window: 5              # units of context on each side
  token_dropout: 0.1              # share of units read as unknown in training
  unit: character                 # word or character
  max_length: 500                 # units; a longer text is cut
  encoder_size: 32                # of each direction of the LSTM
  decoder_size: 64                # of the LSTM that writes labels
  beam: 5                         # sequences kept in the search

seq2set:
  epochs: 2                       # the most passes of policy gradient
  learning_rate: 1e-05            # its peak rate

textcnn:
  epochs: 12                      # the most passes over train
  patience: 12                    # stop after this many epochs with no gain on dev
  batch_size: 16                  # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.01             # AdamW's peak rate
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 5.0                  # the largest gradient norm
  dropout: 0.5                    # before the outputs
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the texts that get those typos
  embedding_size: 64              # size of a unit vector
  min_count: 2                    # a rarer unit is unknown
  max_vocabulary: 50000           # the most units kept
  word2vec_epochs: 30             # skip-gram pretraining on train; 0 turns it off
  word2vec_window: 5              # units of context on each side
  token_dropout: 0.1              # share of units read as unknown in training
  unit: word                      # word or character
  max_length: 1000                # units; a longer text is cut
  filter_widths: [3, 4, 5]        # the windows, in units
  filters: 32                     # for each width

textrnn:
  epochs: 12                      # the most passes over train
  patience: 12                    # stop after this many epochs with no gain on dev
  batch_size: 16                  # texts in a forward pass
  accumulation: 1                 # forward passes in an optimiser step
  learning_rate: 0.01             # AdamW's peak rate
  warmup: 0.1                     # share of the steps over which the rate rises
  schedule: linear                # after the warm-up: linear (down to 0) or constant
  weight_decay: 0.01              # on matrices only; 0 gives plain Adam
  clip_norm: 5.0                  # the largest gradient norm
  dropout: 0.5                    # before the outputs
  focal_gamma: 0.0                # how much easy examples are discounted; 0 turns it off
  label_weight_power: 0.0         # a label weighs (1 / its count) ^ this; 0 turns it off
  typo_rate: 0.0                  # share of characters replaced by homophones in training
  typo_share: 0.5                 # share of the texts that get those typos
  embedding_size: 64              # size of a unit vector
  min_count: 2                    # a rarer unit is unknown
  max_vocabulary: 50000           # the most units kept
  word2vec_epochs: 30             # skip-gram pretraining on train; 0 turns it off
  word2vec_window: 5              # units of context on each side
  token_dropout: 0.3              # share of units read as unknown in training
  unit: word                      # word or character
  max_length: 1000                # units; a longer text is cut
  hidden_size: 32                 # of each direction of the GRU

# On TF-IDF. Of the values under the last key, the best on dev is kept.
svm:
  unit: character                 # word or character
  longest_ngram: 3                # in units
  min_count: 1                    # an n-gram in fewer texts is left out
  max_vocabulary: 1000000         # the most n-grams kept
  max_length: 100000              # units; a longer text is cut
  cost: [0.3, 1.0, 3.0]           # LinearSVC's C

bernoulli_nb:
  unit: word                      # word or character
  longest_ngram: 1                # in units
  min_count: 1                    # an n-gram in fewer texts is left out
  max_vocabulary: 100000          # the most n-grams kept
  max_length: 100000              # units; a longer text is cut
  smoothing: [0.001, 0.01, 0.1, 0.3, 1.0] # added to every count

multinomial_nb:
  unit: word                      # word or character
  longest_ngram: 1                # in units
  min_count: 1                    # an n-gram in fewer texts is left out
  max_vocabulary: 100000          # the most n-grams kept
  max_length: 100000              # units; a longer text is cut
  smoothing: [0.001, 0.01, 0.1, 0.3, 1.0] # added to every count

id3:
  unit: word                      # word or character
  longest_ngram: 1                # in units
  min_count: 1                    # an n-gram in fewer texts is left out
  max_vocabulary: 100000          # the most n-grams kept
  max_length: 100000              # units; a longer text is cut
  leaf_size: [1, 3, 10]           # the fewest rows in a leaf

cart:
  unit: word                      # word or character
  longest_ngram: 1                # in units
  min_count: 1                    # an n-gram in fewer texts is left out
  max_vocabulary: 100000          # the most n-grams kept
  max_length: 100000              # units; a longer text is cut
  leaf_size: [1, 3, 10]           # the fewest rows in a leaf

knn:
  unit: word                      # word or character
  longest_ngram: 1                # in units
  min_count: 1                    # an n-gram in fewer texts is left out
  max_vocabulary: 100000          # the most n-grams kept
  max_length: 100000              # units; a longer text is cut
  neighbours: [1, 3, 5, 10, 20, 40, 80] # how many vote
