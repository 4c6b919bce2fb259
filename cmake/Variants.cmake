# Compiles kernels once for each variant of lattice/variants.h: the flow's, the models' and those of extensions.

# Nothing is fused unless the source says so: that is what makes the bits independent of how a cell is reached.
set(WHORL_KERNEL_OPTIONS "$<$<COMPILE_LANGUAGE:C>:-ffp-contract=off;-fno-math-errno;-Wno-psabi>"
                         "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>")

function(whorl_add_objects target name source definitions)
  add_library(${name} OBJECT ${source})
  target_compile_definitions(${name} PRIVATE ${definitions})
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE ${arg_OPTIONS})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}>)
  if(name MATCHES "cpu(32|64)_")
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # the linter has read the same source
  endif()
endfunction()

# SOURCE is "variant", "model" or "extension", in ROOT's cpu/ and cuda/. OPTIONS is a target with the flags.
# SWEEPS adds the flow's own sweep for each width of vector on the CPU, and VECTOR_SOURCE adds another file in that way.
function(whorl_add_variants target)
  cmake_parse_arguments(arg "SWEEPS" "ROOT;SOURCE;OPTIONS;PREFIX;CUDA;VECTOR_SOURCE" "DIRECTIONS;STATES;CUDA_FLAGS;DEFINITIONS" ${ARGN})
  foreach(directions ${arg_DIRECTIONS})
    foreach(state ${arg_STATES})
      set(variant ${directions}_${state})
      string(REPLACE "_" ";WHORL_" definitions "WHORL_${state}")
      string(REPLACE "WHORL;" "" definitions "${definitions}")
      list(APPEND definitions WHORL_Q=${directions} WHORL_VARIANT=${variant} ${arg_DEFINITIONS})
      if(arg_CUDA)
        whorl_add_objects(${target} ${arg_PREFIX}cuda_${variant} ${arg_ROOT}/cuda/${arg_SOURCE}.cu "${definitions}" ${arg_CUDA_FLAGS})
      endif()
      whorl_add_objects(${target} ${arg_PREFIX}cpu_${variant} ${arg_ROOT}/cpu/${arg_SOURCE}.c "${definitions}" -g0)
      if(arg_VECTOR_SOURCE)
        set(sweep ${arg_VECTOR_SOURCE})
      elseif(NOT arg_SWEEPS)
        continue()
      elseif(state MATCHES MOMENTS)
        set(sweep ${arg_ROOT}/cpu/moment_sweep.c ${arg_ROOT}/cpu/moment_coupling.c)
      else()
        set(sweep ${arg_ROOT}/cpu/population_sweep.c)
      endif()
      whorl_add_objects(${target} ${arg_PREFIX}cpu16_${variant} "${sweep}" "${definitions};WHORL_VECTOR_BYTES=16" -g0)
      if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        whorl_add_objects(${target} ${arg_PREFIX}cpu32_${variant} "${sweep}" "${definitions};WHORL_VECTOR_BYTES=32" -g0 -mavx2)
        whorl_add_objects(${target} ${arg_PREFIX}cpu64_${variant} "${sweep}" "${definitions};WHORL_VECTOR_BYTES=64" -g0 -mavx512f)
      endif()
    endforeach()
  endforeach()
endfunction()
