# Writes OUTPUT, a C++ file for sys/assets.hpp. It holds the files of NAMES, which lie in ROOT, and
# of PACKAGED, which lie in PACKAGES.
set(entries "")
foreach(name IN LISTS NAMES PACKAGED)
  set(folder ${ROOT})
  if(NOT EXISTS "${ROOT}/${name}")
    set(folder ${PACKAGES})
  endif()
  file(READ "${folder}/${name}" hex HEX)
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
