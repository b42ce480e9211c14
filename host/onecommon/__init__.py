"""OneCommon's games on the page and in files. docs/onecommon-play.md is the manual."""
