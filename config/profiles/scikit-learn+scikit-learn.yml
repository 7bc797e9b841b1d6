names: [sklearn]
