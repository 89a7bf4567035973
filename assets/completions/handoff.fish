# Completion of handoff for fish, from `handoff --completions fish`.

# command:word:offer:help
set -g __handoff_rows \
  @ROWS@

function __handoff_offer
    string replace -rf -- '^'(string escape --style=regex -- "$argv[1]:$argv[2]:")'([^:]*):.*' '$1' $__handoff_rows
end

function __handoff_complete
    set -l typed (commandline -ct)
    set -l chosen ''
    set -l position 1
    set -l offer ''
    for word in (commandline -opc)[2..]
        if test -n "$offer"
            set offer ''
        else if string match -q -- '-*' $word
            set offer (__handoff_offer "$chosen" $word)
        else if test -n "$chosen"
            set position (math $position + 1)
        else
            set chosen $word
        end
    end

    # The --flag= that stays before the part that is completed.
    set -l before ''
    if test -z "$offer"; and string match -q -- '--*=*' "$typed"
        set -l parts (string split -m 1 = -- $typed)
        set offer (__handoff_offer "$chosen" $parts[1])
        set before $parts[1]=
        set typed $parts[2]
    end

    if test -z "$offer"
        if test -z "$chosen"; or string match -q -- '-*' "$typed"
            set -l start (string match -q -- '-*' "$typed"; and echo -; or echo '[a-z]')
            string replace -rf -- '^'(string escape --style=regex -- "$chosen:")"(""$start""[^:]*):[^:]*:(.*)" '$1'\t'$2' $__handoff_rows
            return
        end
        set offer (__handoff_offer $chosen $position) (__handoff_offer $chosen 1+)
    end
    set -l older (string match -r -- '^[^./].*\.\.' "$typed")
    begin
        string match -q 'words*' "$offer"; and string split ' ' -- "$offer" | tail -n +2
        string match -q '*branches*' "$offer"
        and string join \n -- "$older"(git for-each-ref --format='%(refname:short)' 2>/dev/null)
        string match -q '*files' "$offer"; and __fish_complete_path "$typed"
        string match -q '*folders' "$offer"; and __fish_complete_directories "$typed"
    end | while read -l choice
        printf '%s%s\n' $before $choice
    end
end

complete -c handoff -f -a '(__handoff_complete)'
