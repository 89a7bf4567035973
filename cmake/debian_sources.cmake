# get_debian_sources(FOLDER PACKAGE...) puts each package's source in FOLDER/PACKAGE, with Debian's
# security patches. It asks the machine's own mirror, apt checks the signatures, and no root is needed.
set(debian_release trixie)

function(find_debian_mirror result)
  find_program(APT_GET apt-get REQUIRED)
  execute_process(
    COMMAND ${APT_GET} indextargets --no-release-info --format "$(RELEASE) $(REPO_URI)"
    OUTPUT_VARIABLE repositories COMMAND_ERROR_IS_FATAL ANY)
  cmake_host_system_information(RESULT own_release QUERY DISTRIB_VERSION_CODENAME)
  # Other makers' repositories have the release's name too, but none with -updates.
  if(NOT repositories MATCHES "(${own_release}|stable)-updates ([^\n]+)")
    string(REGEX MATCH "(${own_release}|stable) ([^\n]+)" found "${repositories}")
  endif()
  if(NOT CMAKE_MATCH_2)
    message(FATAL_ERROR "A self-contained build needs Debian, with a mirror in its apt sources.")
  endif()
  set(${result} ${CMAKE_MATCH_2} PARENT_SCOPE)
endfunction()

function(unpack_debian_source downloads package folder)
  file(GLOB upstream ${downloads}/${package}_*.orig.tar.*)
  list(FILTER upstream EXCLUDE REGEX "asc$")
  file(ARCHIVE_EXTRACT INPUT ${upstream} DESTINATION ${downloads}/${package})
  file(GLOB top ${downloads}/${package}/*)
  file(RENAME ${top} ${folder})
  file(GLOB additions ${downloads}/${package}_*.debian.tar.*)
  file(ARCHIVE_EXTRACT INPUT ${additions} DESTINATION ${folder})

  file(STRINGS ${folder}/debian/patches/series patches REGEX "^[^#]")
  foreach(patch IN LISTS patches)
    # Within a repository, git would pass over the files without a word.
    execute_process(
      COMMAND ${CMAKE_COMMAND} -E env GIT_DIR=none git apply --whitespace=nowarn debian/patches/${patch}
      WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endfunction()

function(get_debian_sources folder)
  string(SHA1 wanted "${debian_release} ${ARGN}")
  if(EXISTS ${folder}/.${wanted})
    return()
  endif()
  set(apt ${folder}/apt)
  file(REMOVE_RECURSE ${folder})
  file(MAKE_DIRECTORY ${apt}/lists/partial ${apt}/downloads)
  find_debian_mirror(mirror)
  file(WRITE ${apt}/sources.list "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
                                 "${mirror} ${debian_release} main\n")
  set(apt_get ${APT_GET} -qq -o Dir::Etc::SourceList=${apt}/sources.list -o Dir::Etc::SourceParts=-
      -o Dir::State::Lists=${apt}/lists -o Dir::Cache=${apt} -o APT::Sandbox::User=root)
  execute_process(COMMAND ${apt_get} update --error-on=any COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${apt_get} source --only-source --download-only ${ARGN}
                  WORKING_DIRECTORY ${apt}/downloads COMMAND_ERROR_IS_FATAL ANY)
  foreach(package ${ARGN})
    unpack_debian_source(${apt}/downloads ${package} ${folder}/${package})
  endforeach()
  file(REMOVE_RECURSE ${apt})
  file(TOUCH ${folder}/.${wanted})
endfunction()
