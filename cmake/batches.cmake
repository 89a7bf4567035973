# Most of the time of compiling and of linting goes to the standard headers, once for each file.
# A batch has the nth file of every folder. Each folder has a namespace of its own, so the private
# names of two files in a batch never meet.
function(compile_in_batches target)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    if(NOT folder STREQUAL last_folder)
      set(number 0)
      set(last_folder ${folder})
    endif()
    math(EXPR number "${number} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP batch${number})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
