# Every baseline table on real corpora, with BERT cut to what a CPU can train.
corpora:
  divorce: {settings: {encoder: {layers: 2, learning_rate: 2.0e-4}}}
  toutiao: {settings: {pinyin_gan: {epochs: 2}, bert: {epochs: 2}}}
  tnews: {}
  fudan: {settings: {svm: {longest_ngram: 2}}}
  companies: {}
  companies_level2: {}
  crosswoz: {settings: {encoder: {layers: 4}}}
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
