package codex

import "encoding/json"

// BaseInput is what every event but [NotifyEvent] has. A field that is absent, or has changed its type, is empty.
type BaseInput struct {
	// Raw is the whole payload as it came, for the fields that are not typed here.
	Raw json.RawMessage `json:"-"`

	SessionID      string `json:"session_id"`
	TurnID         string `json:"turn_id"`
	TranscriptPath string `json:"transcript_path"`
	CWD            string `json:"cwd"`
	HookEventName  string `json:"hook_event_name"`
	Model          string `json:"model"`
	PermissionMode string `json:"permission_mode"`
	// AgentID and AgentType are set inside a subagent, which shares its parent's session.
	AgentID   string `json:"agent_id"`
	AgentType string `json:"agent_type"`
}

// A PreToolUseEvent is a tool call that has not run yet.
type PreToolUseEvent struct {
	BaseInput
	ToolName  string          `json:"tool_name"` // "Bash", "apply_patch", "mcp__server__tool", …
	ToolUseID string          `json:"tool_use_id"`
	ToolInput json.RawMessage `json:"tool_input"` // a command and a patch are both in "command"
}

// A PostToolUseEvent is a tool call that has run.
type PostToolUseEvent struct {
	BaseInput
	ToolName     string          `json:"tool_name"`
	ToolUseID    string          `json:"tool_use_id"`
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"` // a string with no exit code, or an object for an MCP tool
}

// A UserPromptSubmitEvent is a prompt that the model has not seen yet.
type UserPromptSubmitEvent struct {
	BaseInput
	Prompt string `json:"prompt"`
}

// A StopEvent is the end of a turn.
type StopEvent struct {
	BaseInput
	StopHookActive       bool   `json:"stop_hook_active"` // a hook has already kept this turn going
	LastAssistantMessage string `json:"last_assistant_message"`
}

// A SessionStartEvent is the start of a session.
type SessionStartEvent struct {
	BaseInput
	Source string `json:"source"`
}

// A SessionEndEvent is the end of a session.
type SessionEndEvent struct {
	BaseInput
	Reason string `json:"reason"`
}

// A SubagentStartEvent is the start of the subagent that AgentID names.
type SubagentStartEvent struct{ BaseInput }

// A SubagentStopEvent is the end of a subagent's work.
type SubagentStopEvent struct {
	BaseInput
	StopHookActive       bool   `json:"stop_hook_active"`
	AgentTranscriptPath  string `json:"agent_transcript_path"`
	LastAssistantMessage string `json:"last_assistant_message"`
}

// A NotifyEvent tells of a turn that has ended.
type NotifyEvent struct {
	// Raw is the whole payload as it came.
	Raw json.RawMessage `json:"-"`

	Type                 string   `json:"type"` // "agent-turn-complete"
	ThreadID             string   `json:"thread-id"`
	TurnID               string   `json:"turn-id"`
	CWD                  string   `json:"cwd"`
	Client               string   `json:"client"` // empty for a subagent
	InputMessages        []string `json:"input-messages"`
	LastAssistantMessage string   `json:"last-assistant-message"`
}

// RawJSON returns Raw.
func (e *NotifyEvent) RawJSON() json.RawMessage { return e.Raw }
