NVCCFLAGS ?= -O2 -arch=sm_90

app: main.cu
	klgen intercept $^ -- $(NVCCFLAGS)
	nvcc $(NVCCFLAGS) $^ *.intercept.c -o $@ $$(pkg-config --cflags --libs klgen-intercept)
