KLGEN := $(shell pkg-config --variable=klgen klgen)
CFLAGS += $(shell pkg-config --cflags klgen)
LDLIBS += $(shell pkg-config --libs klgen) -Wl,-rpath,$(shell pkg-config --variable=libdir klgen)

app: main.o scale.kl.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

main.o: scale.kl.h

%.kl.c %.kl.h: %.yaml
	$(KLGEN) -DFACTOR=1 --wisdom wisdom --arch 90 --depfile $*.kl.d $<

-include scale.kl.d
