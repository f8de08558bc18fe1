// The bytes behind file_source.c. A file is one of the browser's Blobs, which is read a piece at a
// time and at offsets beyond 2 GB; a spool is a list of Blobs, which the browser may keep on disk.
mergeInto(LibraryManager.library, {
    $bytes: {
        PIECE: 1 << 18,
        SPOOL_PIECE: 1 << 24,
        PIECES_KEPT: 64,
        open: [],

        add: function(source) {
            var free = bytes.open.indexOf(null);
            source.pieces = new Map();
            bytes.open[free < 0 ? bytes.open.length : free] = source;
            return free < 0 ? bytes.open.length - 1 : free;
        },

        piece: function(source, start) {
            if (start >= source.blob.size) {
                return source.tail.subarray(start - source.blob.size, source.filled);
            }
            var piece = source.pieces.get(start);
            source.pieces.delete(start);
            if (!piece) {
                var blob = source.blob.slice(start, start + bytes.PIECE);
                piece = new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
                if (Module['onRead'] && !source.tail) Module['onRead'](piece.length);
            }
            if (source.pieces.size === bytes.PIECES_KEPT) {
                source.pieces.delete(source.pieces.keys().next().value);
            }
            source.pieces.set(start, piece);
            return piece;
        },
    },

    web_open_file__deps: ['$bytes', '$FS'],
    web_open_file: function(fd) {
        var contents = FS.getStream(fd).node.contents;
        return bytes.add({blob: contents instanceof Blob ? contents : new Blob([contents || ''])});
    },

    web_open_spool__deps: ['$bytes'],
    web_open_spool: function() {
        return bytes.add({blob: new Blob(), tail: new Uint8Array(bytes.PIECE), filled: 0});
    },

    web_size__deps: ['$bytes'],
    web_size: function(handle) {
        return bytes.open[handle].blob.size;
    },

    web_read__deps: ['$bytes'],
    web_read: function(handle, to, at, length) {
        try {
            for (var end = at + length; at < end;) {
                var skip = at % bytes.PIECE;
                var part =
                    bytes.piece(bytes.open[handle], at - skip).subarray(skip, skip + end - at);
                if (!part.length) return false;
                HEAPU8.set(part, to);
                to += part.length;
                at += part.length;
            }
            return true;
        } catch (error) {
            return false;
        }
    },

    web_append__deps: ['$bytes'],
    web_append: function(handle, from, length) {
        var spool = bytes.open[handle];
        try {
            for (var end = from + length; from < end;) {
                if (spool.filled === bytes.SPOOL_PIECE) {
                    spool.blob = new Blob([spool.blob, spool.tail]);
                    spool.filled = 0;
                } else if (spool.filled === spool.tail.length) {
                    var larger = new Uint8Array(spool.filled * 4);
                    larger.set(spool.tail);
                    spool.tail = larger;
                }
                var count = Math.min(end - from, spool.tail.length - spool.filled);
                spool.tail.set(HEAPU8.subarray(from, from + count), spool.filled);
                spool.filled += count;
                from += count;
            }
            return true;
        } catch (error) {
            return false;
        }
    },

    web_close__deps: ['$bytes'],
    web_close: function(handle) {
        bytes.open[handle] = null;
    },
});
