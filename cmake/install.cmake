# What is installed, and the Debian package of it.
include(GNUInstallDirs)

set(shipped ${PROJECT_BINARY_DIR}/shipped)
add_custom_command(
  TARGET handoff POST_BUILD
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:handoff> -DOUT=${shipped}
          -P ${PROJECT_SOURCE_DIR}/cmake/describe.cmake
  VERBATIM)

# `scripts/install --with-libraries` fills that folder.
set_target_properties(handoff PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/handoff")
# As RPATH, and not RUNPATH, it also serves what those libraries need.
target_link_options(handoff PRIVATE LINKER:--disable-new-dtags)
install(TARGETS handoff)
install(FILES ${shipped}/handoff.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${shipped}/bash DESTINATION share/bash-completion/completions RENAME handoff)
install(FILES ${shipped}/fish DESTINATION share/fish/vendor_completions.d RENAME handoff.fish)
# Debian's zsh looks in a folder of its own below /usr, and in the usual one below other prefixes.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${shipped}/zsh\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/zsh/\${folder}\"
       RENAME _handoff)")
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY schemas DESTINATION share/handoff)
# The manual links to them.
file(MAKE_DIRECTORY ${shipped})
file(CREATE_LINK ../../handoff/schemas ${shipped}/schemas SYMBOLIC)
install(FILES ${shipped}/schemas DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The program holds these packages' code, so their licences go with it.
file(READ LICENSE notices)
file(GLOB licences ${modules}/tree-sitter*/LICENSE ${modules}/vega/LICENSE
     ${modules}/vega-lite/LICENSE /usr/share/doc/libcli11-dev/copyright
     /usr/share/doc/nlohmann-json3-dev/copyright)
foreach(licence IN LISTS licences)
  cmake_path(GET licence PARENT_PATH package)
  cmake_path(GET package FILENAME package)
  file(READ ${licence} text)
  string(APPEND notices "\n\n== ${package} ==\n\n${text}")
endforeach()
file(WRITE ${shipped}/copyright "${notices}")
install(FILES ${shipped}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "Handoff <handoff@handoff.invalid>" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "checks the places where one agent's code relies on another's")
set(CPACK_PACKAGE_DESCRIPTION
    "Handoff finds the dependencies between parts of a project that several AI
agents write, and proves them with the project's tests. It finds branches that
pass alone and fail together, and scores agents under six protocols.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.39), bubblewrap")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-pytest, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS podman)
include(CPack)
