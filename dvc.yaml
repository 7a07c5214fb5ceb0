# params.yaml chooses the corpora, models, variants and seeds. A stage lists only the params and the code that
# decide its outputs, so that a change reruns no more than it must.
vars:
  - src: src/fenlei
  - python: python

stages:
  ingest:
    foreach: ${corpora}
    do:
      cmd: ${python} stages/ingest.py ${key}
      deps:
        - ${data_folder}
        - stages/ingest.py
        - stages/common.py
        - ${src}/files.py
        - ${src}/corpus
      params:
        - corpora.${key}
      outs:
        - data/ingest/${key}/examples.parquet
      metrics:
        - metrics/rows/${key}/ingest.json: {cache: false}

  clean:
    foreach: ${corpora}
    do:
      cmd: ${python} stages/clean.py ${key}
      deps:
        - data/ingest/${key}/examples.parquet
        - ${data_folder}
        - stages/clean.py
        - stages/common.py
        - ${src}/files.py
        - ${src}/corpus
        - ${src}/text
      params: [clean]
      outs:
        - data/clean/${key}/examples.parquet
        - data/clean/${key}/lexicon.json
      metrics:
        - metrics/rows/${key}/clean.json: {cache: false}

  pinyinize:
    foreach: ${corpora}
    do:
      cmd: ${python} stages/pinyinize.py ${key}
      deps:
        - data/clean/${key}/examples.parquet
        - stages/pinyinize.py
        - stages/common.py
        - ${src}/corpus/table.py
        - ${src}/text
      params: [pinyin, encoder.name, encoder.max_length]
      outs:
        - data/pinyinize/${key}/tokens.parquet

  split:
    foreach: ${corpora}
    do:
      cmd: ${python} stages/split.py ${key}
      deps:
        - data/clean/${key}/examples.parquet
        - data/pinyinize/${key}/tokens.parquet
        - stages/split.py
        - stages/common.py
        - ${src}/config/params.py
        - ${src}/corpus
      params:
        - split
        - corpora.${key}
      outs:
        - data/split/${key}/examples.parquet
        - data/split/${key}/tokens.parquet
      metrics:
        - metrics/rows/${key}/split.json: {cache: false}

  # DVC cannot work out what a run reads after a corpus's and a variant's overrides, so each gets a file.
  run_settings:
    cmd: ${python} stages/run_settings.py
    deps:
      - ${data_folder}
      - stages/run_settings.py
      - stages/common.py
      - ${src}/config/sections.py
      - ${src}/config/baselines.py
      - ${src}/config/settings.py
      - ${src}/config/params.py
      - ${src}/corpus
      - ${src}/text
      - ${src}/models/registry.py
    params:
      - params.yaml:
    outs:
      - data/run_settings

  train_pinyin_gan:
    matrix:
      corpus: ${runs.pinyin_gan}
      seed: ${seeds}
    cmd: ${python} stages/train.py ${item.corpus}/pinyin_gan ${item.seed}
    deps:
      - data/split/${item.corpus}/examples.parquet
      - data/split/${item.corpus}/tokens.parquet
      - data/clean/${item.corpus}/lexicon.json
      - data/run_settings/${item.corpus}/pinyin_gan.json
      - stages/train.py
      - stages/common.py
      - ${src}/config/sections.py
      - ${src}/config/settings.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/text
      - ${src}/models
      - ${src}/training
      - ${src}/evaluation/decisions.py
      - ${src}/evaluation/scores.py
      - ${src}/classifier
    params: [device, precision, deterministic, clean, pinyin, encoder, sampler, pinyin_gan]
    outs:
      - models/${item.corpus}/pinyin_gan/seed${item.seed}
      - data/scores/${item.corpus}/pinyin_gan/seed${item.seed}

  train_hman:
    matrix:
      corpus: ${runs.hman}
      seed: ${seeds}
    cmd: ${python} stages/train.py ${item.corpus}/hman ${item.seed}
    deps:
      - data/split/${item.corpus}/examples.parquet
      - data/clean/${item.corpus}/lexicon.json
      - data/run_settings/${item.corpus}/hman.json
      - stages/train.py
      - stages/common.py
      - ${src}/config/sections.py
      - ${src}/config/settings.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/text
      - ${src}/models
      - ${src}/training
      - ${src}/evaluation/decisions.py
      - ${src}/evaluation/scores.py
      - ${src}/classifier
    params: [device, precision, deterministic, clean, hman]
    outs:
      - models/${item.corpus}/hman/seed${item.seed}
      - data/scores/${item.corpus}/hman/seed${item.seed}

  train_hcnngru:
    matrix:
      corpus: ${runs.hcnngru}
      seed: ${seeds}
    cmd: ${python} stages/train.py ${item.corpus}/hcnngru ${item.seed}
    deps:
      - data/split/${item.corpus}/examples.parquet
      - data/clean/${item.corpus}/lexicon.json
      - data/run_settings/${item.corpus}/hcnngru.json
      - stages/train.py
      - stages/common.py
      - ${src}/config/sections.py
      - ${src}/config/settings.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/text
      - ${src}/models
      - ${src}/training
      - ${src}/evaluation/decisions.py
      - ${src}/evaluation/scores.py
      - ${src}/classifier
    params: [device, precision, deterministic, clean, hcnngru]
    outs:
      - models/${item.corpus}/hcnngru/seed${item.seed}
      - data/scores/${item.corpus}/hcnngru/seed${item.seed}

  train_baseline:
    matrix:
      run: ${baselines}
      seed: ${seeds}
    cmd: ${python} stages/train.py ${item.run} ${item.seed}
    deps:
      # A run is CORPUS/MODEL, so its parent is the corpus.
      - data/split/${item.run}/../examples.parquet
      - data/clean/${item.run}/../lexicon.json
      - data/run_settings/${item.run}.json
      - stages/train.py
      - stages/common.py
      - ${src}/config/sections.py
      - ${src}/config/settings.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/text
      - ${src}/models
      - ${src}/training
      - ${src}/evaluation/decisions.py
      - ${src}/evaluation/scores.py
      - ${src}/classifier
    params: [device, precision, deterministic]
    outs:
      - models/${item.run}/seed${item.seed}
      - data/scores/${item.run}/seed${item.seed}

  blend:
    matrix:
      run: ${blends}
      seed: ${seeds}
    cmd: ${python} stages/blend.py ${item.run} ${item.seed}
    deps:
      - models/${item.run}/seed${item.seed}
      - models/${item.run}/../svm/seed${item.seed}
      - data/scores/${item.run}/seed${item.seed}
      - data/scores/${item.run}/../svm/seed${item.seed}
      - stages/blend.py
      - stages/common.py
      - ${src}/corpus/table.py
      - ${src}/text
      - ${src}/models
      - ${src}/training
      - ${src}/evaluation/decisions.py
      - ${src}/evaluation/scores.py
      - ${src}/classifier
    outs:
      - models/${item.run}+svm/seed${item.seed}
      - data/scores/${item.run}+svm/seed${item.seed}

  ablate:
    matrix:
      corpus: ${ablations.corpora}
      variant: ${ablations.variants}
      seed: ${seeds}
    cmd: ${python} stages/train.py ${item.corpus}/${item.variant} ${item.seed}
    deps:
      - data/split/${item.corpus}/tokens.parquet
      - data/split/${item.corpus}/examples.parquet
      - data/clean/${item.corpus}/lexicon.json
      - data/run_settings/${item.corpus}/${item.variant}.json
      - stages/train.py
      - stages/common.py
      - ${src}/config/sections.py
      - ${src}/config/settings.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/text
      - ${src}/models
      - ${src}/training
      - ${src}/evaluation/decisions.py
      - ${src}/evaluation/scores.py
      - ${src}/classifier
    params: [device, precision, deterministic]
    outs:
      - models/${item.corpus}/${item.variant}/seed${item.seed}
      - data/scores/${item.corpus}/${item.variant}/seed${item.seed}

  ablate_hman:
    matrix:
      corpus: ${ablations_hman.corpora}
      variant: ${ablations_hman.variants}
      seed: ${seeds}
    cmd: ${python} stages/train.py ${item.corpus}/${item.variant} ${item.seed}
    deps: &ablating
      - data/split/${item.corpus}/examples.parquet
      - data/clean/${item.corpus}/lexicon.json
      - data/run_settings/${item.corpus}/${item.variant}.json
      - stages/train.py
      - stages/common.py
      - ${src}/config/sections.py
      - ${src}/config/settings.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/text
      - ${src}/models
      - ${src}/training
      - ${src}/evaluation/decisions.py
      - ${src}/evaluation/scores.py
      - ${src}/classifier
    params: [device, precision, deterministic]
    outs:
      - models/${item.corpus}/${item.variant}/seed${item.seed}
      - data/scores/${item.corpus}/${item.variant}/seed${item.seed}

  ablate_hcnngru:
    matrix:
      corpus: ${ablations_hcnngru.corpora}
      variant: ${ablations_hcnngru.variants}
      seed: ${seeds}
    cmd: ${python} stages/train.py ${item.corpus}/${item.variant} ${item.seed}
    deps: *ablating
    params: [device, precision, deterministic]
    outs:
      - models/${item.corpus}/${item.variant}/seed${item.seed}
      - data/scores/${item.corpus}/${item.variant}/seed${item.seed}

  evaluate:
    cmd: ${python} stages/evaluate.py
    deps:
      - data/scores
      - stages/evaluate.py
      - stages/results.py
      - stages/common.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/evaluation
    params: [seeds, runs, baselines, blends, ablations, ablations_hman, ablations_hcnngru, statistics]
    outs:
      # Not metrics, or their hundreds of figures would bury the rest in `dvc metrics diff`.
      - metrics/per_label.json: {cache: false}
      - metrics/details.json: {cache: false}
    metrics:
      - metrics/summary.json: {cache: false}
      - metrics/ablation.json: {cache: false}
      - metrics/dev.json: {cache: false}
    plots:
      - plots: {cache: false, x: epoch, y: dev_micro_f1}

  audit:
    cmd: ${python} stages/audit.py
    deps:
      - data/split
      - data/run_settings
      - metrics/rows
      - stages/audit.py
      - stages/common.py
      - ${src}/config/params.py
      - ${src}/corpus
      - ${src}/text
      - ${src}/evaluation
      - ${src}/models/registry.py
    params: [corpora]
    outs:
      - metrics/audit.json: {cache: false}

  report:
    cmd: ${python} stages/report.py
    deps:
      - data/split
      - data/scores
      - metrics/details.json
      - metrics/per_label.json
      - metrics/audit.json
      - plots
      - stages/report.py
      - stages/results.py
      - stages/common.py
      - ${src}/config/params.py
      - ${src}/corpus/table.py
      - ${src}/evaluation
      - ${src}/report
    params: [seeds, runs, baselines, blends, ablations, ablations_hman, ablations_hcnngru, statistics]
    outs:
      - reports
