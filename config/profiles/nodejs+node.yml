names: [node, nodejs]
programs: [node]
builds:
  - conda: nodejs
run:
  .js: node {file}
  .mjs: node {file}
  .cjs: node {file}
