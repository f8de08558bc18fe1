# The libraries that cuvet stands on, for WebAssembly, from the sources that scripts/web unpacks.
# Their own configure steps would try hundreds of programs, each through emcc and node, so what
# they would find is stated here. Only the parts that read are built.
add_library(cuvet_dependencies INTERFACE)
set(made ${PROJECT_BINARY_DIR}/made)
target_include_directories(cuvet_dependencies SYSTEM INTERFACE ${made})

# Sets `folder` to the package's, and makes the library NAME of the globs below it.
macro(source_library name package)
  cmake_parse_arguments(own "" "LICENCE" "FILES;INCLUDE;HAVE;DEFINE" ${ARGN})
  file(GLOB folder ${PROJECT_BINARY_DIR}/sources/${package}-*)
  list(TRANSFORM own_FILES PREPEND ${folder}/)
  list(TRANSFORM own_INCLUDE PREPEND ${folder}/)
  list(TRANSFORM own_HAVE REPLACE ".+" "HAVE_\\0=1")
  file(GLOB files ${own_FILES})
  add_library(${name} STATIC ${files})
  target_include_directories(${name} SYSTEM PUBLIC ${own_INCLUDE})
  target_compile_definitions(${name} PRIVATE ${own_HAVE} ${own_DEFINE})
  target_compile_options(${name} PRIVATE -w -std=gnu11)
  target_link_libraries(cuvet_dependencies INTERFACE ${name})
  get_filename_component(release ${folder} NAME)
  configure_file(${folder}/debian/copyright site/licences/${release}.txt COPYONLY)
  list(APPEND bundled ${release})
endmacro()

source_library(z zlib INCLUDE . HAVE UNISTD_H FILES adler32.c crc32.c inf*.c zutil.c)
source_library(bz2 bzip2 INCLUDE . FILES
  blocksort.c bzlib.c *compress.c crctable.c huffman.c randtable.c)
source_library(lz4 lz4 INCLUDE lib FILES lib/lz4.c lib/xxhash.c)
source_library(zstd libzstd INCLUDE lib DEFINE ZSTD_DISABLE_ASM FILES lib/common/*.c lib/decompress/*.c)

source_library(lzma xz-utils
  INCLUDE src/liblzma/api
  HAVE STDBOOL_H STDINT_H INTTYPES_H LIMITS_H STRING_H CHECK_CRC32 CHECK_CRC64 CHECK_SHA256 DECODERS
       DECODER_LZMA1 DECODER_LZMA2 DECODER_X86 LZIP_DECODER
  DEFINE SIZEOF_SIZE_T=4
  FILES src/liblzma/common/*.c src/liblzma/check/check.c src/liblzma/check/crc??_fast.c
        src/liblzma/check/crc??_table.c src/liblzma/check/sha256.c src/liblzma/lz/lz_decoder.c
        src/liblzma/lzma/*_decoder.c src/liblzma/simple/simple_*coder.c src/liblzma/simple/x86.c)
list(FILTER files EXCLUDE REGEX "_mt[.]c$|encoder|hardware|outqueue|easy|string_conversion")
set_property(TARGET lzma PROPERTY SOURCES ${files})
foreach(part check common delta lz lzma rangecoder simple ../common)
  target_include_directories(lzma PRIVATE ${folder}/src/liblzma/${part})
endforeach()

source_library(archive libarchive
  INCLUDE libarchive
  DEFINE PLATFORM_CONFIG_H="${PROJECT_SOURCE_DIR}/web/config/libarchive.h"
  FILES libarchive/archive_acl.c libarchive/archive_check_magic.c libarchive/archive_cmdline.c
        libarchive/archive_cryptor.c libarchive/archive_entry*.c libarchive/archive_hmac.c
        libarchive/archive_options.c libarchive/archive_ppmd8.c libarchive/archive_random.c
        libarchive/archive_rb.c libarchive/archive_read.c libarchive/archive_read_add_passphrase.c
        libarchive/archive_read_append_filter.c libarchive/archive_read_open_fd.c libarchive/archive_read_open_memory.c
        libarchive/archive_read_set_options.c libarchive/archive_read_support_filter_*.c
        libarchive/archive_read_support_format_ar.c libarchive/archive_read_support_format_empty.c
        libarchive/archive_read_support_format_raw.c libarchive/archive_read_support_format_tar.c
        libarchive/archive_read_support_format_zip.c libarchive/archive_string*.c
        libarchive/archive_util.c libarchive/archive_version_details.c libarchive/archive_virtual.c
        libarchive/filter_fork_posix.c libarchive/xxhash.c)
target_link_libraries(archive PRIVATE z bz2 lz4 zstd lzma)

source_library(yaml libyaml INCLUDE include FILES src/*.c
  DEFINE YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=0 YAML_VERSION_STRING="0.2")

source_library(nettle nettle FILES sha256.c sha256-compress*.c write-be32.c base16-encode.c)
file(COPY ${folder}/sha2.h ${folder}/base16.h ${folder}/nettle-types.h DESTINATION ${made}/nettle)

source_library(elf elfutils FILES libelf/*.c)
file(COPY ${folder}/libelf/libelf.h ${folder}/libelf/gelf.h ${folder}/libelf/elf.h DESTINATION ${made})
target_include_directories(elf PRIVATE web/config/libelf ${folder}/libelf ${folder}/lib)
target_compile_definitions(elf PRIVATE HAVE_CONFIG_H)
target_link_libraries(elf PRIVATE z)

source_library(pcre2 pcre2
  HAVE CONFIG_H MEMMOVE STRERROR DEFINE PCRE2_CODE_UNIT_WIDTH=8 PCRE2_STATIC
  FILES src/pcre2_*.c)
list(FILTER files EXCLUDE REGEX "dftables|fuzz|printint|ucptables|jit_(match|misc|test)|chartables")
configure_file(${folder}/src/config.h.generic ${made}/pcre2/config.h COPYONLY)
configure_file(${folder}/src/pcre2.h.generic ${made}/pcre2.h COPYONLY)
configure_file(${folder}/src/pcre2_chartables.c.dist ${made}/pcre2/chartables.c COPYONLY)
set_property(TARGET pcre2 PROPERTY SOURCES ${files} ${made}/pcre2/chartables.c)
target_include_directories(pcre2 PRIVATE ${made}/pcre2 ${made} ${folder}/src)

# What all the bytes of a wheel, or all the lines of a log, go through.
foreach(name z lz4 zstd pcre2)
  target_compile_options(${name} PRIVATE -O2)
endforeach()

source_library(json json-c FILES *.c)
foreach(feature FCNTL_H INTTYPES_H LIMITS_H LOCALE_H STDARG_H STDINT_H STDLIB_H STRING_H STRINGS_H
                SYS_STAT_H SYS_TYPES_H UNISTD_H DECL_INFINITY DECL_ISINF DECL_ISNAN DECL_NAN OPEN
                SNPRINTF STRCASECMP STRDUP STRERROR STRNCASECMP STRTOLL STRTOULL VASPRINTF VSNPRINTF)
  set(HAVE_${feature} 1)
endforeach()
foreach(fact STDC_HEADERS=1 JSON_C_HAVE_INTTYPES_H=1 JSON_C_HAVE_STDINT_H=1 SIZEOF_INT=4 SIZEOF_LONG=4
             SIZEOF_LONG_LONG=8 SIZEOF_INT64_T=8 SIZEOF_SIZE_T=4 SIZEOF_SSIZE_T=4)
  string(REPLACE "=" ";" fact ${fact})
  set(${fact})
endforeach()
file(GLOB headers ${folder}/*.h)
file(COPY ${headers} DESTINATION ${made}/json-c)
configure_file(${folder}/cmake/config.h.in ${made}/json-c/config.h)
configure_file(${folder}/cmake/json_config.h.in ${made}/json-c/json_config.h)
configure_file(${folder}/json.h.cmakein ${made}/json-c/json.h)
target_include_directories(json PRIVATE ${made}/json-c)
