
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
${declarations}${types}${functions}
#pragma GCC diagnostic pop
