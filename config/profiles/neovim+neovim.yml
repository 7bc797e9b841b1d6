names: [nvim, neovim]
programs: [nvim]
builds:
  - conda: nvim
run:
  .lua: nvim --clean --headless -c "luafile {file}" -c "qa!"
  .vim: nvim --clean --headless -S {file} -c "qa!"
