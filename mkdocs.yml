site_name: bregkit
site_dir: build/site
use_directory_urls: false  # so that the site can be read from disk
hooks: [docs/site/generate.py]
exclude_docs: |
  *.py
  __pycache__/
extra_css: [site/manual.css]

theme:
  name: material
  font: false  # nothing is fetched from a network
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - toc: { permalink: true }

validation: { omitted_files: warn, anchors: warn, unrecognized_links: warn }

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - From other libraries: migrating.md
  - Declare:
      - Separable potentials: declaring.md
      - Joint and summed potentials: multivariate-laws.md
      - Matrix potentials: matrices.md
      - Kernels: kernel-laws.md
      - Scoring rules: scoring.md
      - What may be written: grammar.md
  - Prove:
      - Proofs: proofs.md
      - Laws and claims: laws.md
      - What is trusted: trust.md
      - In your CI: ci.md
      - Notebooks, plots and reports: pictures.md
  - Compute:
      - Emitted modules: modules.md
      - Threads, signals and caches: process.md
      - The simplex: simplex.md
      - Labels, logits and distillation: losses.md
      - Joint and summed modules: multivariate.md
      - Kernel modules: smoothing.md
  - Methods:
      - Mirror descent: optimize.md
      - Bayes and the filter: bayes.md
      - Exponential families: families.md
      - Variational inference: variational.md
      - Kernel methods: smoothing-methods.md
  - Integrations:
      - PyTorch and JAX: autodiff.md
      - GPUs and export: devices.md
      - scikit-learn: scikit-learn.md
      - Dask: dask.md
  - Look up:
      - Catalogue: catalogue.md
      - Reference: reference.md
      - Commands: commands.md
      - Accuracy: accuracy.md
      - Speed: speed.md
      - Timings: timings.md
      - Architecture: architecture.md
