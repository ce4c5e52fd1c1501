include(addons/host/Host.cmake)

_klgen_add_room(addons/record SEES ${libraries} cuda/backend.h launch addons/common addons/instruments
                     addons/auto/code
                SOURCES capture.c capture_data.c capture_memory.c describe.c launcher.c naming.c
                        profile.c varied.c watch.c)

_klgen_add_room(addons/loops SEES ${libraries} cuda/backend.h launch addons/common SOURCES loop.c)
target_include_directories(kl_addons_loops_room PRIVATE addons/loops/include)

_klgen_add_room(addons/shapes SEES ${libraries} cuda/backend.h launch SOURCES builder.c)

_klgen_add_room(addons/auto SEES ${libraries} cuda/backend.h launch addons/instruments
                SOURCES apart.c wrap.c)

_klgen_add_room(addons/intercept SEES ${libraries} cuda/backend.h cuda/driver.h launch addons/auto/code
                SOURCES launch.c names.c registry.c resolve.c variables.c)
target_include_directories(kl_addons_intercept_room PRIVATE addons/intercept/include)
target_link_libraries(kl_addons_intercept_room PRIVATE klgen_cuda)

_klgen_add_room(addons/background SEES ${libraries} cuda/backend.h launch addons/common addons/instruments
                     addons/auto
                SOURCES background.c foresee.c jobs.c order.c)
