# A thin front to CMake. See README.md.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

.PHONY: all run test web test-web lint format bench install dist clean

all:
	@scripts/setup build
	@test -x $(BUILD)/cuvet || echo "Building cuvet in $(BUILD)/, which takes about a minute" >&2
	@cmake -S . -B $(BUILD) -G "Unix Makefiles" -DCMAKE_TARGET_MESSAGES=OFF -DCMAKE_RULE_MESSAGES=OFF \
		$(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) -j $(JOBS) -- -s --no-print-directory

run: all
ifdef ARGS
	@$(BUILD)/cuvet $(ARGS)
else
	@scripts/demo $(BUILD)/cuvet
endif

test:
	@scripts/setup test
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DCUVET_TESTS=ON $(CMAKE_FLAGS)"
	@scripts/test $(BUILD)

web:
	@scripts/setup web
	@scripts/web $(BUILD)-web
	@echo "The page is in $(BUILD)-web/site. To see it: python3 -m http.server -d $(BUILD)-web/site"

test-web: all web
	@scripts/setup test-web
	@CUVET_BUILD=$(BUILD) CUVET_SITE=$(BUILD)-web/site /usr/bin/python3 -m pytest -q -rs \
		-p no:cacheprovider tests/test_page.py

lint format:
	@scripts/setup lint
	@scripts/lint $@

bench: all
	@scripts/setup bench
	@bench/run $(BUILD) $(ARGS)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

dist:
	@scripts/dist

clean:
	rm -rf $(BUILD) dist
