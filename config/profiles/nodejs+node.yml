names: [node, nodejs]
