names: [nvim, neovim]
