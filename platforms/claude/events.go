package claude

import "encoding/json"

// BaseInput is what every event has. A field that is absent, or has changed its type, is empty.
type BaseInput struct {
	// Raw is the whole payload as it came, for the fields that are not typed here.
	Raw json.RawMessage `json:"-"`

	SessionID      string `json:"session_id"`
	TranscriptPath string `json:"transcript_path"`
	CWD            string `json:"cwd"`
	PermissionMode string `json:"permission_mode"`
	HookEventName  string `json:"hook_event_name"`
	PromptID       string `json:"prompt_id"`
	// AgentID and AgentType are set inside a subagent, which shares its parent's session.
	AgentID   string `json:"agent_id"`
	AgentType string `json:"agent_type"`
}

// A PreToolUseEvent is a tool call that has not run yet.
type PreToolUseEvent struct {
	BaseInput
	ToolName  string          `json:"tool_name"` // "Bash", "Edit", "mcp__server__tool", …
	ToolUseID string          `json:"tool_use_id"`
	ToolInput json.RawMessage `json:"tool_input"`
}

// A PostToolUseEvent is a tool call that succeeded.
type PostToolUseEvent struct {
	BaseInput
	ToolName     string          `json:"tool_name"`
	ToolUseID    string          `json:"tool_use_id"`
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"` // an object, or an array for an MCP tool
	DurationMS   int64           `json:"duration_ms"`
}

// A PostToolUseFailureEvent is a tool call that failed.
type PostToolUseFailureEvent struct {
	BaseInput
	ToolName    string          `json:"tool_name"`
	ToolUseID   string          `json:"tool_use_id"`
	ToolInput   json.RawMessage `json:"tool_input"`
	Error       string          `json:"error"`
	IsInterrupt bool            `json:"is_interrupt"`
	DurationMS  int64           `json:"duration_ms"`
}

// A PermissionRequestEvent is a tool call that needs the user's permission.
type PermissionRequestEvent struct {
	BaseInput
	ToolName  string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	// PermissionSuggestions is an array of the [PermissionUpdate] values that the user would be offered.
	PermissionSuggestions json.RawMessage `json:"permission_suggestions"`
}

// A UserPromptEvent is a prompt that the model has not seen yet.
type UserPromptEvent struct {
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
	Source string `json:"source"` // "startup", "resume", "clear" or "compact"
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

// A PreCompactEvent comes before the conversation is replaced by a summary.
type PreCompactEvent struct {
	BaseInput
	Trigger            string `json:"trigger"` // "manual" or "auto"
	CustomInstructions string `json:"custom_instructions"`
}

// A PostCompactEvent has that summary.
type PostCompactEvent struct {
	BaseInput
	Trigger        string `json:"trigger"`
	CompactSummary string `json:"compact_summary"`
}

// A NotificationEvent is a message for the user.
type NotificationEvent struct {
	BaseInput
	Message          string `json:"message"`
	Title            string `json:"title"`
	NotificationType string `json:"notification_type"`
}
