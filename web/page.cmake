# The library as WebAssembly, and the target `site`: the page's folder. See docs/web.md.

# src/os/web stands in for these. A page has no processes, threads or tools, and libsquashfs is
# left out.
list(FILTER core_sources EXCLUDE REGEX
     "/os/linux/(file_source|load_watch|mmap_events|parallel|process|tools_find|verify)[.]c$")
list(FILTER core_sources EXCLUDE REGEX "/archive/squash(fs|_codec|_file|_members)[.]c$")
add_executable(cuvet ${core_sources} ${web_sources} embedded.c catalogue.c apis.c)
target_include_directories(cuvet PRIVATE src include)
target_link_libraries(cuvet PRIVATE cuvet_dependencies)
target_compile_options(cuvet PRIVATE -include ${PROJECT_SOURCE_DIR}/web/config/musl.h)
# Braces are only in the patterns with which a host is searched.
set_source_files_properties(src/os/linux/files.c PROPERTIES COMPILE_DEFINITIONS GLOB_BRACE=0)

set(exported context_new machine_describe machine_free request_new request_option request_argument
             request_feed request_machine ask report_json report_text report_status report_free
             file_kind_of)
list(TRANSFORM exported PREPEND _cuvet_)
list(JOIN exported "," exported)
target_link_options(cuvet PRIVATE
  -sEXPORTED_FUNCTIONS=${exported},_malloc,_free -sEXPORTED_RUNTIME_METHODS=ccall,FS
  -sMODULARIZE -sEXPORT_NAME=loadCuvet -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sTOTAL_STACK=8MB -sINITIAL_MEMORY=64MB -sWASM_BIGINT
  -lworkerfs.js --no-entry --js-library=${PROJECT_SOURCE_DIR}/src/os/web/bytes.js)
set_target_properties(cuvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY site
                                       LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/os/web/bytes.js)

# The names that the page's fields suggest.
file(STRINGS data/gpus.tsv gpus REGEX "^[^#\t]+\t([5-9]|[1-9][0-9])[.]")
list(TRANSFORM gpus REPLACE "\t.*" "")
list(FILTER gpus EXCLUDE REGEX "[\"\\\\]")
list(JOIN gpus "\", \"" gpus)
file(WRITE ${PROJECT_BINARY_DIR}/site/gpus.json "[\"${gpus}\"]\n")

configure_file(LICENSE site/licences/cuvet.txt COPYONLY)
configure_file(/usr/share/doc/emscripten/copyright site/licences/emscripten.txt COPYONLY)
foreach(licence GPL-3 LGPL-3)
  configure_file(/usr/share/common-licenses/${licence} site/licences/${licence}.txt COPYONLY)
endforeach()
list(APPEND bundled emscripten)
list(TRANSFORM bundled REPLACE ".+" "<li><a href=\"\\0.txt\">\\0</a></li>")
list(JOIN bundled "\n" bundled)
configure_file(web/licences.html site/licences/index.html @ONLY)

add_custom_target(site COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/web/page site
                  DEPENDS cuvet)
