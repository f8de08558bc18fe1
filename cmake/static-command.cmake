# Loading twenty shared libraries takes longer than judging most files, and half of them (libxml2,
# ICU, libstdc++) are for parts of libarchive that cuvet does not call. So the command takes static
# copies, as cuvet_static_libraries, where the system has them all. libcuvet never does.
option(CUVET_STATIC_COMMAND "Link the command's dependencies statically where possible" ON)
if(NOT CUVET_STATIC_COMMAND OR CUVET_BUNDLE OR CUVET_SANITIZE OR CUVET_FUZZ)
  return()
endif()

include(CheckCSourceCompiles)
set(libraries "")
foreach(name IN LISTS cuvet_link_order)
  find_library(STATIC_${name} lib${name}.a HINTS ${DEPENDENCIES_LIBRARY_DIRS})
  mark_as_advanced(STATIC_${name})
  if(NOT STATIC_${name})
    return()
  endif()
  list(APPEND libraries ${STATIC_${name}})
endforeach()

# Another system's copies may need more than these.
set(CMAKE_REQUIRED_QUIET ON)
set(CMAKE_REQUIRED_LIBRARIES -pie -Wl,--whole-archive ${STATIC_json-c} ${STATIC_yaml}
                             ${STATIC_pcre2-8} -Wl,--no-whole-archive)
foreach(function elf_memory gelf_getsym sqfs_dir_reader_create
        sqfs_compressor_create sqfs_frag_table_create nettle_sha256_init)
  list(APPEND CMAKE_REQUIRED_LIBRARIES -Wl,-u,${function})
endforeach()
foreach(part format_zip_seekable format_tar format_ar filter_all)
  list(APPEND CMAKE_REQUIRED_LIBRARIES -Wl,-u,archive_read_support_${part})
endforeach()
list(APPEND CMAKE_REQUIRED_LIBRARIES ${libraries} Threads::Threads m)
check_c_source_compiles("int main(void) { return 0; }" STATIC_COPIES_LINK)
unset(CMAKE_REQUIRED_LIBRARIES)
if(STATIC_COPIES_LINK)
  set(cuvet_static_libraries -Wl,--as-needed ${libraries})
endif()
