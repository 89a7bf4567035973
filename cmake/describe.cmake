# Has PROGRAM write its manual page and its completions into OUT.
function(describe file)
  execute_process(COMMAND ${EMULATOR} ${PROGRAM} ${ARGN} OUTPUT_FILE ${OUT}/${file}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()

foreach(shell bash zsh fish)
  describe(${shell} --completions ${shell})
endforeach()
describe(handoff.1 --man-page)
execute_process(COMMAND gzip -9nf ${OUT}/handoff.1 COMMAND_ERROR_IS_FATAL ANY)
