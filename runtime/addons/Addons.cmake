include(addons/host/Host.cmake)

_klgen_add_room(addons/record SEES ${libraries} cuda launch
                SOURCES capture.c capture_data.c capture_memory.c format.c profile.c watch.c)

_klgen_add_room(addons/loops SEES ${libraries} cuda launch SOURCES loop.c)
target_include_directories(kl_addons_loops_room PRIVATE addons/loops/include)
