site_name: pacbench
site_description: Learning algorithms under label noise, measured against their stated rates
strict: true
# Each page is a file, so the site also opens from a folder, without a server.
use_directory_urls: false
hooks: [manual/hooks.py]
watch: [manual, suite]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # The theme would fetch its fonts from another host.
  font: false
  palette: { primary: blue grey, accent: blue }
  features: [content.code.copy, navigation.footer, navigation.sections, toc.follow]
extra_css: [manual.css]

markdown_extensions:
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - toc:
      permalink: true
      # The same anchors as GitHub's, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_source: false
            line_length: 80

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Reading the report: report.md
  - Reference report: reports/reference/index.html
  - How to:
      - Measure your own learner: own-learner.md
      - Compare learners on your data: own-data.md
      - Add a marginal or a noise: own-problem.md
      - Sweep for a paper: sweep.md
      - Attack a learner: attack.md
      - Write your own claim: own-claim.md
      - Work from Python: python.md
      - Use more cores: cluster.md
      - Gate your own learner: gate.md
      - Catch regressions: regressions.md
      - Track commits with asv: asv.md
  - What is measured:
      - The method: method.md
      - Problems: problems.md
      - Halfspace learners: learners.md
      - The learner robust: robust.md
      - Later work: later-work.md
      - The frontier: frontier.md
      - Boolean, boosting and online: boolean-and-online.md
      - Real label noise: human-noise.md
      - Departures from the chapter: departures.md
      - Departures from the slides: slides-errata.md
  - Reference:
      - Glossary: glossary.md
      - The command line: cli.md
      - How a table is read: reading-tables.md
      - Stored runs: format.md
      - Python API:
          - Functions: reference/api.md
          - Results: reference/results.md
          - Learners: reference/learners.md
          - Methods of learners: reference/learner-methods.md
          - Problems: reference/problems.md
          - Marginals: reference/marginals.md
          - Noises: reference/noises.md
          - Writing a learner: reference/oracle.md
          - Writing a claim: reference/claims.md
          - Writing a problem: reference/subclassing.md
  - The project:
      - Speed: speed.md
      - Developing: developing.md
