# The libraries that cuvet stands on, as the target cuvet_dependencies, and as the linker flags
# cuvet_link_flags for users of the static library.
set(CUVET_BUNDLE "" CACHE PATH "Link the static libraries that scripts/dist-libraries put here")

find_package(Threads REQUIRED)
add_library(cuvet_dependencies INTERFACE)

# zlib comes before libelf too, which has a crc32 of its own that must not be the one linked.
set(cuvet_link_order archive squashfs z elf json-c pcre2-8 yaml nettle zstd lz4 lzma bz2 z)

if(CUVET_BUNDLE)
  foreach(name IN LISTS cuvet_link_order)
    target_link_libraries(cuvet_dependencies INTERFACE ${CUVET_BUNDLE}/lib/lib${name}.a)
    list(APPEND cuvet_link_flags -l${name})
  endforeach()
  set(cuvet_reasoning_libraries ${CUVET_BUNDLE}/lib/libjson-c.a ${CUVET_BUNDLE}/lib/libzstd.a)
  target_include_directories(cuvet_dependencies SYSTEM INTERFACE ${CUVET_BUNDLE}/include)
  # glibc 2.17's fts.h refuses it, and on 64-bit processors it changes nothing.
  target_compile_options(cuvet_dependencies INTERFACE -U_FILE_OFFSET_BITS)
  target_link_options(cuvet_dependencies INTERFACE LINKER:--gc-sections,--as-needed)
else()
  find_package(PkgConfig)
  if(PKG_CONFIG_FOUND)
    set(cuvet_modules libelf libarchive libsquashfs1 libzstd liblz4 json-c libpcre2-8 yaml-0.1
                      nettle)
    pkg_check_modules(DEPENDENCIES IMPORTED_TARGET ${cuvet_modules})
  endif()
  if(NOT DEPENDENCIES_FOUND)
    message(FATAL_ERROR "cuvet needs, by their Debian names: pkg-config libelf-dev libarchive-dev "
                        "libsquashfs-dev libzstd-dev liblz4-dev libjson-c-dev libpcre2-dev "
                        "libyaml-dev nettle-dev")
  endif()
  target_link_libraries(cuvet_dependencies INTERFACE PkgConfig::DEPENDENCIES)
  pkg_check_modules(REASONING QUIET IMPORTED_TARGET json-c libzstd)
  set(cuvet_reasoning_libraries PkgConfig::REASONING)
  set(cuvet_link_flags ${DEPENDENCIES_LDFLAGS})
endif()

target_link_libraries(cuvet_dependencies INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
list(APPEND cuvet_link_flags -lpthread -ldl -lm)
