# Writes OUTPUT, a C++ file that holds every file of NAMES (relative to ROOT) for sys/assets.hpp.
set(entries "")
foreach(name IN LISTS NAMES)
  file(READ "${ROOT}/${name}" hex HEX)
  string(LENGTH "${hex}" digits)
  math(EXPR size "${digits} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"sys/assets.hpp\"

const handoff::sys::Assets& handoff::sys::assets() {
  static const Assets all{
${entries}  };
  return all;
}
")
