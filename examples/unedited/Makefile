NVCCFLAGS ?= -O2 -arch=sm_90

%.intercept.c: %.cu ; klgen intercept $< -- $(NVCCFLAGS)
app: main.cu main.intercept.c ; nvcc $(NVCCFLAGS) $^ -o $@ $$(pkg-config --cflags --libs klgen-intercept)
