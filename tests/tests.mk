# Debian's packages of pytest serve Debian's Python, which may not be the first on PATH.
PYTHON ?= $(shell for python in /usr/bin/python3 python3; do \
	$$python -c 'import pytest, xdist, yaml, ruamel.yaml, jsonschema' 2>/dev/null && { echo $$python; break; }; done)
# Two tests a core, since most of a run is spent in windows of a fixed length.
PYTEST_FLAGS ?= -q --numprocesses=$$((2 * $$(nproc))) --maxprocesses=8
CLI_TESTS ?= tests/cli

objects_of = $(patsubst %.c,$(BUILD)/%.o,$1)

PLAIN_OPENCL := $(call objects_of,tests/plain/opencl.c)

# Each tests/unit/test_NAME.c is one program; the other files there are shared by all of them.
UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(call objects_of,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
UNIT_RUNS := $(patsubst $(BUILD)/tests/unit/test_%,check-unit-%,$(UNIT_PROGRAMS))

$(BUILD)/tests/unit/%.o: GT_CPPFLAGS += $(call require,check,test)

$(BUILD)/tests/unit/support.a: $(UNIT_SUPPORT) $(PLAIN_OPENCL)
	rm -f $@
	$(AR) qcs $@ $^

$(UNIT_PROGRAMS): %: %.o $(BUILD)/tests/unit/support.a $(BUILD)/core.a
	$(LINK) $(GT_LIBS) $(shell pkg-config --libs check)

BENCH_PROGRAMS := $(BUILD)/tests/bench/loop $(BUILD)/tests/bench/search $(BUILD)/tests/bench/embedded

.PHONY: bench
bench: $(BUILD)/gputune $(BENCH_PROGRAMS) $(BUILD)/tests/bench/gputune-unwaiting \
	$(WATCH_LIBRARY) $(BUILD)/tests/watch/cases $(BUILD)/tests/watch/slow-program \
	$(BUILD)/tests/simulated/gputune $(if $(shell command -v nvcc),$(BUILD)/tests/bench/loop_cuda)

$(BUILD)/tests/bench/loop_cuda: tests/bench/loop_cuda.cu tests/fixtures/blend.cu
	@mkdir -p $(@D)
	nvcc -O2 -o $@ $<

# The program with a fault put in, for tests/gpu to catch: it never waits for a kernel's event.
$(BUILD)/tests/bench/unwaiting.c: tuner/engines/opencl/enqueue.c
	@mkdir -p $(@D)
	grep -q 'kernel_watch = watch_if(awaited,' $<
	sed 's/kernel_watch = watch_if(awaited,/kernel_watch = watch_if(awaited \&\& false,/' $< >$@

$(BUILD)/tests/bench/gputune-unwaiting: $(BUILD)/tests/bench/unwaiting.c $(CLI_OBJECTS) $(BUILD)/core.a
	$(LINK) $(GT_CPPFLAGS) $(GT_LIBS)

$(BUILD)/tests/bench/loop: %: %.o $(PLAIN_OPENCL)
	$(LINK) $(GT_LIBS)

$(BUILD)/tests/bench/search: %: %.o $(BUILD)/tests/unit/landscape.o $(BUILD)/core.a
	$(LINK) $(GT_LIBS)

# scripts/fuzz gives these their compiler and flags.
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))
$(FUZZERS): %: %.o $(BUILD)/tests/fuzz/fuzz.o $(BUILD)/core.a
	$(LINK) -fsanitize=fuzzer $(GT_LIBS)
$(BUILD)/tests/bench/embedded: $(call objects_of,$(wildcard profiles/embedded/*.c)) $(LIB_STATIC)
	@mkdir -p $(@D)
	$(LINK) $(GT_LIBS)

$(BUILD)/tests/unit/test_library $(BUILD)/tests/unit/test_library_memory: $(LIB_STATIC)

$(BUILD)/tests/unit/test_allocations: GT_LIBS += \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc

$(BUILD)/tests/layer/%.o: GT_CFLAGS += -fPIC
$(BUILD)/tests/layer/layer.so: $(call objects_of,$(wildcard tests/layer/*.c))
	$(LINK) -shared -pthread

$(BUILD)/tests/icd/bad.so: tests/icd/bad.c
	@mkdir -p $(@D)
	$(CC) $(GT_CPPFLAGS) $(GT_CFLAGS) $(CFLAGS) -fPIC -shared -o $@ $<

check-cli: $(BUILD)/tests/icd/bad.so

check-unit-layer: $(BUILD)/tests/layer/layer.so

$(BUILD)/tests/cuda/libcuda.so.1: $(wildcard tests/cuda/*.[ch]) tuner/engines/cuda/driver.h
	@mkdir -p $(@D)
	$(CC) $(GT_CPPFLAGS) $(GT_CFLAGS) $(CFLAGS) -fPIC -shared -Wl,-Bsymbolic,-soname,$(@F) \
		-o $@ $(filter %.c,$^)

check-unit-cuda_times: $(BUILD)/tests/cuda/libcuda.so.1

$(BUILD)/tests/nvml/libnvidia-ml.so.1: tests/nvml/nvml.c
	@mkdir -p $(@D)
	$(CC) $(GT_CPPFLAGS) $(GT_CFLAGS) $(CFLAGS) -fPIC -shared -o $@ $<

# Without CFLAGS, since programs that have no sanitizer load it too.
$(BUILD)/tests/icd/warm_cache.so: tests/icd/warm_cache.c
	@mkdir -p $(@D)
	$(CC) $(GT_CPPFLAGS) $(GT_CFLAGS) -fPIC -shared -o $@ $<

# These objects come first, so the library's clock and workers are left out.
$(BUILD)/tests/simulated/gputune: $(call objects_of,$(wildcard tests/simulated/*.c)) $(CLI_OBJECTS) \
	$(BUILD)/core.a
	$(LINK) -Wl,--wrap=gt_system_limits $(GT_LIBS)

# Programs to watch. Their debugging information is what the tests look lines up in.
WATCHED := $(BUILD)/tests/watch
WATCHED_API := tests/watch/api.c tests/watch/opencl.c tests/watch/cuda.c
WATCH_TOOLS := $(addprefix $(WATCHED)/,cases sequences loops drive slow-program plain plain-static module.so \
	threads/sequences threads/$(notdir $(WATCH_LIBRARY)) checked/$(notdir $(WATCH_LIBRARY)))
UNSANITIZED = $(CC) $(GT_CPPFLAGS) $(GT_CFLAGS) $(filter-out -fsanitize%,$(CFLAGS)) -g -o $@ $(filter-out %.h,$^)

$(WATCHED)/%.o: override CFLAGS += -g
$(WATCHED)/cases: $(call objects_of,$(wildcard tests/watch/cases*.c) $(WATCHED_API))
$(WATCHED)/sequences: $(call objects_of,tests/watch/sequences.c $(WATCHED_API))
$(WATCHED)/loops: $(call objects_of,tests/watch/loops.c $(WATCHED_API))
$(WATCHED)/drive: $(WATCHED)/drive.o $(BUILD)/core.a
$(WATCHED)/cases $(WATCHED)/sequences $(WATCHED)/loops $(WATCHED)/drive:
	$(LINK) $(GT_LIBS)

# These never have the build's sanitizers, nor has this copy of the stand-in driver, which they load.
$(WATCHED)/slow-program: profiles/slow-program/slow-program.c
$(WATCHED)/plain $(WATCHED)/plain-static: tests/watch/plain.c
$(WATCHED)/module.so: tests/watch/module.c $(WATCHED)/libcuda.so.1
$(WATCHED)/libcuda.so.1: $(wildcard tests/cuda/*.[ch]) tuner/engines/cuda/driver.h
$(WATCHED)/threads/sequences: tests/watch/sequences.c $(WATCHED_API) $(wildcard tests/watch/*.h)
$(WATCHED)/slow-program: HOW := -lOpenCL
$(WATCHED)/plain: HOW := -ldl -Wl,-rpath,'$$ORIGIN'
$(WATCHED)/plain-static: HOW := -static -DSTATIC
$(WATCHED)/module.so: HOW := -fPIC -shared -lOpenCL -ldl
$(WATCHED)/libcuda.so.1: HOW := -fPIC -shared -Wl,-Bsymbolic,-soname,libcuda.so.1
$(WATCHED)/threads/sequences: HOW := -fsanitize=thread -lOpenCL -ldl
$(addprefix $(WATCHED)/,slow-program plain plain-static module.so libcuda.so.1 threads/sequences):
	@mkdir -p $(@D)
	$(UNSANITIZED) $(HOW)

# The library again: under ThreadSanitizer, and under whatever the test programs are built with.
$(WATCHED)/threads/$(notdir $(WATCH_LIBRARY)): $(wildcard tuner/watch/*.* tuner/watch/*/*)
	$(MAKE) BUILD=$(@D) CFLAGS='-O1 -g1' WATCH_SANITIZE=-fsanitize=thread $@
$(WATCHED)/checked/$(notdir $(WATCH_LIBRARY)): $(WATCH_LIBRARY)
	@mkdir -p $(@D)
	$(if $(filter -fsanitize%,$(CFLAGS)), \
		$(MAKE) BUILD=$(@D) WATCH_SANITIZE='$(filter -fsanitize%,$(CFLAGS))' $@,cp $< $@)

# What the command-line tests run besides gputune.
TEST_TOOLS := all $(BENCH_PROGRAMS) $(BUILD)/tests/layer/layer.so $(BUILD)/tests/cuda/libcuda.so.1 \
	$(BUILD)/tests/nvml/libnvidia-ml.so.1 $(BUILD)/tests/icd/warm_cache.so \
	$(BUILD)/tests/simulated/gputune $(WATCH_TOOLS)

.PHONY: test-programs check check-cycles check-unit $(UNIT_RUNS) check-cli sanitized check-sanitized
test-programs: $(TEST_TOOLS) $(UNIT_PROGRAMS)
check: check-cycles check-unit check-cli
check-cycles: $(CLI_OBJECTS) $(CORE_OBJECTS)
	@scripts/check-cycles $^
check-unit: $(UNIT_RUNS)

$(UNIT_RUNS): check-unit-%: $(BUILD)/tests/unit/test_%
	@POCL_CACHE_DIR='$(CURDIR)/build/pocl-cache' $<

check-cli: $(BUILD)/gputune $(TEST_TOOLS)
	$(if $(PYTHON),,$(error no Python has pytest, pytest-xdist, PyYAML, ruamel.yaml and jsonschema. \
		On Debian or Ubuntu, run `scripts/deps test`))
	GPUTUNE_TEST_BUILD=$(BUILD) $(PYTHON) -m pytest $(PYTEST_FLAGS) $(CLI_TESTS)

# UBSan traps, so that ASan reports for both: gcc's own UBSan runtime would ignore log_path.
SANITIZE := -fsanitize=address,undefined -fsanitize-undefined-trap-on-error -fno-omit-frame-pointer
SANITIZED := BUILD=build/sanitized CFLAGS='-Og -g1 $(SANITIZE)'
sanitized:
	$(MAKE) test-programs $(SANITIZED)
check-sanitized:
	scripts/sanitized $(MAKE) check $(SANITIZED)

# One target a file, so that `make -j` shares them out. scripts/lint runs these.
C_FILES := $(sort $(shell find $(wildcard tuner advisors include profiles tests) -name '*.[ch]' \
	-not -path 'tests/gpu/darktable/package/*'))
TIDY_RUNS := $(addprefix tidy/,$(filter %.c,$(C_FILES)))

.PHONY: format-check tidy $(TIDY_RUNS)
format-check:
	@clang-format --dry-run --Werror $(C_FILES)

# The steps for which the analyzer follows a function's paths. Its own default is 225000.
TIDY_STEPS ?= 25000
tidy: $(TIDY_RUNS)
$(TIDY_RUNS): tidy/%:
	@clang-tidy --quiet $* -- -std=c11 -fno-caret-diagnostics $(GT_CPPFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STEPS)

-include $(wildcard $(BUILD)/tests/*/*.d $(BUILD)/profiles/*/*.d)
