# The runtime is built room by room. A room's include path is a folder of links to itself and to the
# rooms below it, so an #include that points the wrong way does not compile.

# _klgen_link_rooms(<name> <root> <room or header>...) sets `view` to such a folder. The rooms are
# named from <root>.
function(_klgen_link_rooms name root)
  set(view "${CMAKE_CURRENT_BINARY_DIR}/seen_by/${name}")
  file(REMOVE_RECURSE "${view}")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path PARENT_PATH parent)
    file(MAKE_DIRECTORY "${view}/${parent}")
    file(CREATE_LINK "${root}/${path}" "${view}/${path}" SYMBOLIC COPY_ON_ERROR)
  endforeach()
  set(view "${view}" PARENT_SCOPE)
endfunction()

# _klgen_add_room(<folder> SEES <room or header>... SOURCES <file>...) makes the object library
# kl_<folder>_room, and adds it to `rooms`.
function(_klgen_add_room room)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SEES;SOURCES")
  string(MAKE_C_IDENTIFIER "kl_${room}_room" target)
  list(TRANSFORM arg_SOURCES PREPEND "${room}/")
  add_library(${target} OBJECT ${arg_SOURCES})
  _klgen_link_rooms(${target} "${CMAKE_CURRENT_SOURCE_DIR}" ${room} ${arg_SEES})
  target_include_directories(${target} PRIVATE "${view}" include)
  target_link_libraries(${target} PRIVATE kl_settings)
  target_compile_options(${target} PRIVATE ${lto_objects})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  set(rooms ${rooms} ${target} PARENT_SCOPE)
endfunction()

# _klgen_offer(<target> <room or header>...) offers the objects of `rooms` to a program, which may
# include those.
function(_klgen_offer target)
  add_library(${target} INTERFACE)
  _klgen_link_rooms(${target} "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  target_include_directories(${target} INTERFACE "${view}" include)
  target_link_libraries(${target} INTERFACE kl_settings)
  foreach(room IN LISTS rooms)
    target_link_libraries(${target} INTERFACE $<TARGET_OBJECTS:${room}>)
    add_dependencies(${target} ${room})
  endforeach()
endfunction()
