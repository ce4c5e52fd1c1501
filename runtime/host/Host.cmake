target_sources(kl_launch PRIVATE host/backend.c)
