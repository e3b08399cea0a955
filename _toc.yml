format: jb-book
root: chapters/index
parts:
  - caption: Foundations
    chapters:
      - file: chapters/notation
      - file: chapters/graph_signals
      - file: chapters/message_passing
  - caption: Spectral methods
    chapters:
      - file: chapters/spectral_network
      - file: chapters/chebnet
      - file: chapters/gcn
      - file: chapters/agcn
  - caption: Spatial methods
    chapters:
      - file: chapters/neural_fp
      - file: chapters/patchy_san
      - file: chapters/dcnn
      - file: chapters/dcnn_graphs
      - file: chapters/dgcn
      - file: chapters/lgcn
      - file: chapters/monet
      - file: chapters/graphsage
  - caption: Across the methods
    chapters:
      - file: chapters/comparison
      - file: chapters/leaderboard
      - file: chapters/tuning
      - file: chapters/cost
      - file: chapters/your_graph
      - file: chapters/scoreboard
      - file: chapters/methods
      - file: chapters/outlook
  - caption: Appendix
    chapters:
      - file: chapters/manual/install
      - file: chapters/manual/re-executing
      - file: chapters/manual/commands
      - file: chapters/manual/own-data
      - file: chapters/manual/models
      - file: chapters/manual/own-method
      - file: chapters/manual/record
      - file: chapters/manual/data
      - file: chapters/manual/library
      - file: chapters/manual/contributing
      - file: chapters/teaching
      - file: chapters/glossary
      - file: chapters/references
