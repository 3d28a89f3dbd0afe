# The library that is preloaded into a watched program. It needs nothing but libc.
WATCH_LIBRARY := $(BUILD)/libgputune-watch.so
WATCH_SOURCES := $(sort $(shell find tuner/watch -name '*.c'))
WATCH_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(WATCH_SOURCES))

# Programs that have no sanitizer load it, so it has one only if WATCH_SANITIZE says so.
$(WATCH_LIBRARY) $(WATCH_OBJECTS): override CFLAGS := $(filter-out -fsanitize%,$(CFLAGS)) \
	$(WATCH_SANITIZE) -fPIC -fvisibility=hidden -fno-lto -fasynchronous-unwind-tables
$(WATCH_OBJECTS): GT_CFLAGS += $(WARNINGS)
$(BUILD)/tuner/watch/dlsym.o: override CFLAGS += -O2 -foptimize-sibling-calls -fno-sanitize=all
# xxHash doesn't compile with -Og.
$(BUILD)/tuner/watch/hash.o: override CFLAGS += -O2

all: $(WATCH_LIBRARY)

# The unwinder is linked in, since the system's libgcc_s could shut out the program's newer one.
$(WATCH_LIBRARY): $(WATCH_OBJECTS) tuner/watch/exports.map
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(WATCH_OBJECTS) -shared -static-libgcc -ldl -pthread \
		-Wl,-Bsymbolic,--version-script=tuner/watch/exports.map,-z,now,-z,nodelete

-include $(WATCH_OBJECTS:.o=.d)
