
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
extern "C++" {
${declarations}${types}${functions}}
#pragma GCC diagnostic pop
