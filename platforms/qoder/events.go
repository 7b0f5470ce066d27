package qoder

import "encoding/json"

// BaseInput is what every event has. A field that is absent, or has changed its type, is empty.
type BaseInput struct {
	// Raw is the whole payload as it came, for the fields that are not typed here.
	Raw json.RawMessage `json:"-"`

	SessionID      string `json:"session_id"`
	TranscriptPath string `json:"transcript_path"`
	CWD            string `json:"cwd"`
	HookEventName  string `json:"hook_event_name"`
	PermissionMode string `json:"permission_mode"`
	Model          string `json:"model"`
	AgentID        string `json:"agent_id"`
	AgentType      string `json:"agent_type"`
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

// A UserPromptSubmitEvent is a prompt that the model has not seen yet.
type UserPromptSubmitEvent struct {
	BaseInput
	Prompt string `json:"prompt"`
}

// A PreToolUseEvent is a tool call that has not run yet.
type PreToolUseEvent struct {
	BaseInput
	ToolName  string          `json:"tool_name"` // "Bash", "Write", "Edit", "Read", …
	ToolUseID string          `json:"tool_use_id"`
	ToolInput json.RawMessage `json:"tool_input"`
}

// A PostToolUseEvent is a tool call that succeeded.
type PostToolUseEvent struct {
	BaseInput
	ToolName     string          `json:"tool_name"`
	ToolUseID    string          `json:"tool_use_id"`
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"`
}

// A PostToolUseFailureEvent is a tool call that failed.
type PostToolUseFailureEvent struct {
	BaseInput
	ToolName    string          `json:"tool_name"`
	ToolUseID   string          `json:"tool_use_id"`
	ToolInput   json.RawMessage `json:"tool_input"`
	Error       string          `json:"error"`
	ErrorType   string          `json:"error_type"`
	IsInterrupt bool            `json:"is_interrupt"`
}

// A StopEvent is the end of a turn.
type StopEvent struct {
	BaseInput
	StopHookActive       bool   `json:"stop_hook_active"` // a hook has already kept this turn going
	LastAssistantMessage string `json:"last_assistant_message"`
}
