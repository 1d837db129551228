# A pipe starts many short processes, and loading shared libraries would be most of their time.
# So the tools link statically wherever the system has the archives for it.
include(CheckLinkerFlag)

# Abseil's package names only its shared libraries. Debian installs the archives beside them.
function(uir_use_abseil_archives)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "^absl::")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL "SHARED_LIBRARY")
      continue()
    endif()
    get_target_property(configuration ${target} IMPORTED_CONFIGURATIONS)
    get_target_property(shared ${target} IMPORTED_LOCATION_${configuration})
    string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive "${shared}")
    if(EXISTS "${archive}")
      set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_${configuration} "${archive}")
    else()
      set(UIR_STATIC OFF PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

check_linker_flag(CXX -static UIR_HAVE_STATIC)
if(UIR_SANITIZE OR NOT UIR_HAVE_STATIC)
  set(UIR_STATIC OFF)
endif()
if(UIR_STATIC)
  uir_use_abseil_archives()
endif()
# A system without Abseil's archives, such as conda-forge, lacks these too.
set(Boost_USE_STATIC_LIBS ${UIR_STATIC})
set(OPENSSL_USE_STATIC_LIBS ${UIR_STATIC})
set(Protobuf_USE_STATIC_LIBS ${UIR_STATIC})

# Debian has no archive of fmt. Its header-only mode always works, but is slow to compile.
if(fmt_VERSION_MAJOR EQUAL 9)
  add_library(uir_fmt STATIC cmake/fmt_library.cpp)
  target_include_directories(uir_fmt SYSTEM
    PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(uir_fmt INTERFACE)
  target_link_libraries(uir_fmt INTERFACE $<IF:$<BOOL:${UIR_STATIC}>,fmt::fmt-header-only,fmt::fmt>)
  # Without this, fmt 12's <fmt/core.h> lacks fmt::format.
  target_compile_definitions(uir_fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
